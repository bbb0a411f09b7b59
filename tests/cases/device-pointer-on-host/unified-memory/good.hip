// With unified memory the device may follow host pointers and references.
#include <hip/hip_runtime.h>
#include <vector>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
template <class F> __global__ void run(F f) { f(); }
// hipcheck: --unified-memory
int main() {
  std::vector<float> values(8);
  float total = 0;
  touch<<<1, 8>>>(values.data());
  run<<<1, 1>>>([&] { total += 1; });
}
