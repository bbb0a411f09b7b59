#include <hip/hip_runtime.h>
#include <vector>
#include <mutex>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

std::once_flag once;

void run() {
  static float values[64], other[64];
  std::call_once(once, [] { hipHostRegister(values, 256, hipHostRegisterDefault); });
  scale<<<1, 64>>>(values);
}
