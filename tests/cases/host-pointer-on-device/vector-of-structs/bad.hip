// Each struct in the vector points to the host's heap.
#include <hip/hip_runtime.h>
#include <vector>
struct Row { float* values; int n; };
__global__ void clear(Row* rows) { rows[blockIdx.x].values[threadIdx.x] = 0; } // BUG
void launch(int n) {
  std::vector<Row> rows(n);
  for (int r = 0; r < n; ++r) rows[r].values = new float[8];
  Row* copy;
  (void)hipMalloc(&copy, n * sizeof(Row));
  (void)hipMemcpy(copy, rows.data(), n * sizeof(Row), hipMemcpyHostToDevice);
  clear<<<n, 8>>>(copy);
}
