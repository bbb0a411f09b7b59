#include <hip/hip_runtime.h>
#include <cstdlib>

hipError_t reserve(int** memory) { return hipMalloc(memory, sizeof(int)); }

void start() {
  int* counter;
  if (reserve(&counter) != hipSuccess) abort();
  *counter = 0; // BUG device-pointer-on-host
}
