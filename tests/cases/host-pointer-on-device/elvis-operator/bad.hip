#include <hip/hip_runtime.h>

__global__ void twice(float* p) { *p *= 2; }

void run(float* fallback) {
  float* p = new float;
  twice<<<1, 1>>>(p ?: fallback); // BUG host-pointer-on-device
}
