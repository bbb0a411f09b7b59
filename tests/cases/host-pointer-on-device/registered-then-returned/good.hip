// The registered vector is moved to its caller.
#include <hip/hip_runtime.h>
#include <vector>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
static std::vector<float> pinned(int n) {
  std::vector<float> values(n);
  (void)hipHostRegister(values.data(), n * sizeof(float), 0);
  return values;
}
int main() { auto values = pinned(8); touch<<<1, 8>>>(values.data()); }
