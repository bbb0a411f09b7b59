#include <hip/hip_runtime.h>

__global__ void twice(float* p) { *p *= 2; }

void upload(float** p);

void run() {
  float value = 1, *p = &value;
  try {
    upload(&p);
  } catch (...) {
    twice<<<1, 1>>>(p);
  }
}
