// A standard algorithm walks device memory on the host.
#include <hip/hip_runtime.h>
#include <cstring>
#include <numeric>
float total() {
  float* p;
  (void)hipMalloc(&p, 32);
  return std::accumulate(p, p + 8, 0.f); // BUG device-pointer-on-host
}
void clear() {
  float* p;
  (void)hipMalloc(&p, 32);
  memset(p, 0, 32); // BUG device-pointer-on-host
}
