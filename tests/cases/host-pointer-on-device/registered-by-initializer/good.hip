#include <hip/hip_runtime.h>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

struct Pin {
  explicit Pin(void* memory) { hipHostRegister(memory, 256, hipHostRegisterDefault); }
};

float first[64], second[64], third[64], spare[64];
static Pin pin(first);
static hipError_t status = hipHostRegister(second, 256, hipHostRegisterDefault);

void run() {
  static Pin once(third);
  scale<<<1, 64>>>(first);
  scale<<<1, 64>>>(second);
  scale<<<1, 64>>>(third);
}
