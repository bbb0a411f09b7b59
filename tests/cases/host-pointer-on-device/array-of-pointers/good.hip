// Each row of the table is replaced by a device copy first.
#include <hip/hip_runtime.h>
__global__ void sum(float** rows) { rows[blockIdx.x][threadIdx.x] = 0; }
int main() {
  float* rows[4];
  for (int r = 0; r < 4; ++r) rows[r] = new float[8];
  for (int r = 0; r < 4; ++r) { delete[] rows[r]; (void)hipMalloc(&rows[r], 32); }
  float** table;
  (void)hipMalloc(&table, sizeof rows);
  (void)hipMemcpy(table, rows, sizeof rows, hipMemcpyHostToDevice);
  sum<<<4, 8>>>(table);
}
