#include <hip/hip_runtime.h>

__global__ void twice(float* p) { *p *= 2; }

void run(float* p, int mode) {
  switch (mode) {
  case 0:
  case 1:
  case 2:
  case 7 ... 9: twice<<<1, 1>>>(p);
  }
}

int main() {
  float value = 1;
  run(&value, 1); // BUG host-pointer-on-device
  run(&value, 8); // BUG host-pointer-on-device
}
