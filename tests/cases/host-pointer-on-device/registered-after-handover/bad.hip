#include <hip/hip_runtime.h>
#include <atomic>
#include <cstdarg>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

void pin_all(int count, ...) {
  va_list list;
  va_start(list, count);
  while (count--) hipHostRegister(va_arg(list, float*), 256, hipHostRegisterDefault);
  va_end(list);
}

void variadic() {
  float *values = new float[64], *other = new float[64];
  pin_all(1, other);
  scale<<<1, 64>>>(values); // BUG host-pointer-on-device
}

void atomic() {
  float *values = new float[64], *other = new float[64];
  std::atomic<float*> slot{other};
  hipHostRegister(slot.load(), 256, hipHostRegisterDefault);
  scale<<<1, 64>>>(values); // BUG host-pointer-on-device
}
