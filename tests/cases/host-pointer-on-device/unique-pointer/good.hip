// The smart pointer is reset to device memory, and its deleter fits.
#include <hip/hip_runtime.h>
#include <memory>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
struct Release { void operator()(float* p) const { (void)hipFree(p); } };
int main() {
  std::unique_ptr<float, Release> owner;
  float* p = nullptr;
  (void)hipMalloc(&p, 32);
  owner.reset(p);
  touch<<<1, 8>>>(owner.get());
}
