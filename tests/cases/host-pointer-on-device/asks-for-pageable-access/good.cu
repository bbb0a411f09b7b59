// It goes on only where the device reads the host's memory.
#include <cuda_runtime.h>
#include <cstdlib>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
void scale() {
  int is_able = 0;
  cudaDeviceGetAttribute(&is_able, cudaDevAttrPageableMemoryAccess, 0);
  if (!is_able) return;
  touch<<<1, 32>>>((float*)calloc(32, sizeof(float)));
}
