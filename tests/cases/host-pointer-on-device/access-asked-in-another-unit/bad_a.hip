#include <hip/hip_runtime.h>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

void work() {
  std::vector<float> values(64);
  scale<<<1, 64>>>(values.data()); // BUG host-pointer-on-device
}
