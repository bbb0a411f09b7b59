// Under --hipstdpar the device has the host's functions and reads its memory.
#include <hip/hip_runtime.h>
// hipcheck: --extra-arg=--hipstdpar
int offset = 1;
int shifted(int x) { return x + offset; }
__global__ void shift(int* p) { *p = shifted(*p) + offset; }
void launch() { int n = 0; shift<<<1, 1>>>(&n); }
