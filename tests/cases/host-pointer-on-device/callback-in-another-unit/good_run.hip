#include <hip/hip_runtime.h>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }
void announce(float* values);

void run() {
  float* values = new float[64];
  announce(values);
  scale<<<1, 64>>>(values);
}
