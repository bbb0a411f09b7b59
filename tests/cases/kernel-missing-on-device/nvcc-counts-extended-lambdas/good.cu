// nvcc numbers only extended lambdas, so a plain one for the host shifts nothing.
#include <cuda_runtime.h>
template <class F> __global__ void run(F f) { f(); }
inline void step(float* p) {
#ifndef __CUDA_ARCH__
  auto log = [] {};
  log();
#endif
  run<<<1, 1>>>([=] __device__ { *p += 1; });
}
void advance(float* p) { step(p); }
