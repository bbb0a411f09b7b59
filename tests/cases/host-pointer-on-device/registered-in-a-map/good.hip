#include <hip/hip_runtime.h>
#include <map>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

void run() {
  std::map<int, std::vector<float>> buffers;
  buffers[0].resize(64);
  for (auto& entry : buffers) hipHostRegister(entry.second.data(), 256, hipHostRegisterDefault);
  scale<<<1, 64>>>(buffers[0].data());
}
