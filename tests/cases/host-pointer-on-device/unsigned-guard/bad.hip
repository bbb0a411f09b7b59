#include <hip/hip_runtime.h>

__global__ void twice(float* p) { *p *= 2; }

void if_small(float* p, size_t size) {
  if (size < 100) twice<<<1, 1>>>(p);
}

void if_low_byte(float* p, bool is_wide) {
  int flags = is_wide ? 256 : 1;
  unsigned char low = flags;
  if (low) twice<<<1, 1>>>(p);
}

int main() {
  float value = 1;
  if_small(&value, 99); // BUG host-pointer-on-device
  if_low_byte(&value, false); // BUG host-pointer-on-device
}
