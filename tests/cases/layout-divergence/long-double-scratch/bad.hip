// The host's numbers are copied to the device, where they are half the size.
#include <hip/hip_runtime.h>
__global__ void first(long double* cells, int* out) { *out = cells[1] == 1; }
void run(long double* cells, int* out) {
  long double values[2] = {0, 1};
  (void)hipMemcpy(cells, values, sizeof values, hipMemcpyHostToDevice); // BUG layout-divergence
  first<<<1, 1>>>(cells, out);
}
