#include <hip/hip_runtime.h>
#include <vector>
#include <utility>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

void run() {
  std::vector<float> first(64), other(64);
  hipHostRegister(first.data(), 256, hipHostRegisterDefault);
  std::vector<float> second = std::move(first);
  scale<<<1, 64>>>(second.data());
}
