// A kernel gets to a launch through a host-device function.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
__host__ __device__ inline void again(float* p) { touch<<<1, 1>>>(p); } // BUG wrong-side-call
__global__ void outer(float* p) { again(p); }
