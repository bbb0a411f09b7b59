#include <hip/hip_runtime.h>
#include <cstdint>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

static void* page_of(void* address) { return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(address) / 4096 * 4096); }

void masked() {
  float *values = new float[64], *other = new float[64];
  hipHostRegister((void*)((uintptr_t)values & ~uintptr_t(4095)), 8192, hipHostRegisterDefault);
  scale<<<1, 64>>>(values);
}

void by_helper() {
  float *values = new float[64], *other = new float[64];
  hipHostRegister(page_of(values), 8192, hipHostRegisterDefault);
  scale<<<1, 64>>>(values);
}
