// The annotations depend on `__NVCC__`, and the overloads are for Clang only.
#include <cuda_runtime.h>
template <class F> __global__ void run(F f) { f(); }
#ifdef __NVCC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
BOTH inline int twice(int x) { return 2 * x; }
#if defined(__clang__)
__host__ inline int lane() { return 0; }
__device__ inline int lane() { return threadIdx.x; }
#endif
void launch(int* p) { run<<<1, 1>>>([=] BOTH { *p = twice(*p); }); }
