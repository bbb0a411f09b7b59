// The host still cannot follow a pointer to device memory.
#include <hip/hip_runtime.h>
// hipcheck: --extra-arg=--hipstdpar
int first() {
  int* p;
  (void)hipMalloc(&p, sizeof(int));
  return *p;  // BUG device-pointer-on-host
}
