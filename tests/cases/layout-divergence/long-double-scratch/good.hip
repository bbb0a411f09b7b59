// Only the device ever looks at the number.
#include <hip/hip_runtime.h>
struct Scratch { long double* cell; };
__global__ void compare(Scratch scratch, int* out) { *scratch.cell = 1; *out = *scratch.cell == 1; }
void run(int* out) {
  Scratch scratch;
  (void)hipMalloc(&scratch.cell, sizeof(long double));
  compare<<<1, 1>>>(scratch, out);
}
