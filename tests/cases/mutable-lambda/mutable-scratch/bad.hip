// The atomic goes to the closure's own copy of the total.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
float sum(const float* p) {
  float total = 0;
  run<<<1, 8>>>([=]() mutable { atomicAdd(&total, p[threadIdx.x]); }); // BUG mutable-lambda
  return total;
}
