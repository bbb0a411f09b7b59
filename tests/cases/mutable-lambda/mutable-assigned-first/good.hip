// The capture carries nothing from one call to the next.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
int twice_and_one() {
  int doubled = 0;
  auto compute = [=]() mutable { doubled = 2; return doubled + 1; };
  run<<<1, 1>>>(compute);
  return compute();
}
