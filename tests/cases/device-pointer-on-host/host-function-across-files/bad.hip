// Device memory goes to a function of a plain C++ file.
#include <hip/hip_runtime.h>
float checksum(const float* p, int n);
float verify() {
  float* p;
  (void)hipMalloc(&p, 32);
  return checksum(p, 8); // BUG device-pointer-on-host
}
