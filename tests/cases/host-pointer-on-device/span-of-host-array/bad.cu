// The span holds a pointer to the stack.
#include <cuda_runtime.h>
#include <cuda/std/span>
__global__ void clear(cuda::std::span<float> values) { values[threadIdx.x] = 0; }
void launch() {
  float values[32];
  clear<<<1, 32>>>(cuda::std::span<float>(values, 32));  // BUG host-pointer-on-device
}
