// The table holds the host's addresses, at whichever index.
#include <cuda_runtime.h>
__host__ __device__ inline float twice(float x) { return 2 * x; }
__constant__ float (*table[2])(float);
__global__ void apply(float* out) { *out = table[threadIdx.x](1); }  // BUG code-pointer-crosses-sides
void launch(float* out) {
  float (*functions[2])(float) = {twice, twice};
  cudaMemcpyToSymbol(table, functions, sizeof functions);
  apply<<<1, 2>>>(out);
}
