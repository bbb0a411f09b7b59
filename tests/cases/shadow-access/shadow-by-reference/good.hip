// The host-device function reads the variable, but only kernels call it.
#include <hip/hip_runtime.h>
__constant__ float g_gain[2];
__host__ __device__ inline float gain(int i) { return g_gain[i]; }
__global__ void apply(float* p) { *p *= gain(threadIdx.x); }
void launch(float* p) { apply<<<1, 2>>>(p); }
