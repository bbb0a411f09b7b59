#include <hip/hip_runtime.h>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

static bool has(hipDeviceAttribute_t attribute) {
  int supported = 0;
  hipDeviceGetAttribute(&supported, attribute, 0);
  return supported;
}

static void work() {
  std::vector<float> values(64);
  scale<<<1, 64>>>(values.data());
}

void run() {
  if (has(hipDeviceAttributePageableMemoryAccess)) work();
}
