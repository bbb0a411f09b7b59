#include <hip/hip_runtime.h>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

bool can_use_host_memory, is_verbose;

void start() {
  int supported = 0;
  hipDeviceGetAttribute(&supported, hipDeviceAttributePageableMemoryAccess, 0);
  can_use_host_memory = supported;
}

void run() {
  std::vector<float> values(64);
  if (can_use_host_memory) scale<<<1, 64>>>(values.data());
}
