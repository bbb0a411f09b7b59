#include <hip/hip_runtime.h>
#include <functional>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

void pin(float* values) { hipHostRegister(values, 256, hipHostRegisterDefault); }
void (*hook)(float*) = pin;

void run() {
  float* values = new float[64];
  std::function<void(float*)> prepare = [](float* buffer) { buffer[0] = 0; };
  prepare(values);
  scale<<<1, 64>>>(values); // BUG host-pointer-on-device
}
