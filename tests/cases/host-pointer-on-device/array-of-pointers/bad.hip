// The table is copied to the device, but its rows are not.
#include <hip/hip_runtime.h>
__global__ void sum(float** rows) { rows[blockIdx.x][threadIdx.x] = 0; } // BUG
int main() {
  float* rows[4];
  for (int r = 0; r < 4; ++r) rows[r] = new float[8];
  float** table;
  (void)hipMalloc(&table, sizeof rows);
  (void)hipMemcpy(table, rows, sizeof rows, hipMemcpyHostToDevice);
  sum<<<4, 8>>>(table);
}
