// The recursion swaps host memory for device memory on the way down.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
void solve(float* p, bool uploaded) {
  if (uploaded) { touch<<<1, 8>>>(p); return; }
  float* copy;
  (void)hipMalloc(&copy, 32);
  (void)hipMemcpy(copy, p, 32, hipMemcpyHostToDevice);
  solve(copy, true);
}
int main() { float values[8] = {}; solve(values, false); }
