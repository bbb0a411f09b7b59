#include <hip/hip_runtime.h>

template <class F> __global__ void run(F f) { f(); }

int count(int rounds) {
  int total = 0, calls = 0;
  for (int round = 0; round < rounds; ++round) {
    auto next = [=]() mutable { return ++calls; };
    total += next();
    run<<<1, 1>>>(next);
  }
  return total;
}
