// The extended launch call forwards a host pointer.
#include <cuda_runtime.h>
#include <vector>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  std::vector<float> values(8);
  cudaLaunchConfig_t configuration = {};
  cudaLaunchKernelEx(&configuration, touch, values.data()); // BUG host-pointer-on-device
}
