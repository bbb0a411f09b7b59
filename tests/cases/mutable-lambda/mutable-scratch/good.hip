// The mutable lambda uses its captures as scratch space, and the host goes on with its own.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
int launch(float* p, int seed) {
  run<<<1, 8>>>([=]() mutable { p += threadIdx.x; seed = seed * 31 + threadIdx.x; *p = seed; });
  (void)hipFree(p);
  return seed;
}
