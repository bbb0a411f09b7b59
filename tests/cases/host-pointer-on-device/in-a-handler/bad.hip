#include <hip/hip_runtime.h>

__global__ void twice(float* p) { *p *= 2; }

void work();

void recover() {
  try {
    throw 1;
  } catch (int) {
  }
}

void run() {
  float first = 1, second = 1;
  recover();
  twice<<<1, 1>>>(&first); // BUG host-pointer-on-device
  try {
    work();
  } catch (...) {
    twice<<<1, 1>>>(&second); // BUG host-pointer-on-device
  }
}
