// A shared pointer holds device memory, with a deleter for it.
#include <hip/hip_runtime.h>
#include <memory>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  float* raw = nullptr;
  (void)hipMalloc(&raw, 32);
  std::shared_ptr<float> owner(raw, [](float* p) { (void)hipFree(p); });
  touch<<<1, 8>>>(owner.get());
}
