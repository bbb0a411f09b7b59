#include <hip/hip_runtime.h>
#include <cstdlib>

hipError_t reserve(int** memory) { return hipMallocManaged(memory, sizeof(int)); }

void start() {
  int* counter;
  if (reserve(&counter) != hipSuccess) abort();
  *counter = 0;
}
