// The span is on the stack, and its elements are not.
#include <cuda_runtime.h>
#include <cuda/std/span>
__global__ void clear(cuda::std::span<float> values) { values[threadIdx.x] = 0; }
void launch() {
  float* values;
  cudaMalloc(&values, 128);
  clear<<<1, 32>>>(cuda::std::span<float>(values, 32));
}
