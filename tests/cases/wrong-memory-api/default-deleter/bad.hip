// The default deleter gives device memory to `delete`.
#include <hip/hip_runtime.h>
#include <memory>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  float* p = nullptr;
  (void)hipMalloc(&p, 32);
  std::unique_ptr<float> owner(p); // BUG wrong-memory-api
  touch<<<1, 1>>>(owner.get());
}
