// A type-erased callback changes the pointer behind the analysis's back.
#include <hip/hip_runtime.h>
#include <functional>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  float* p = nullptr;
  std::function<void()> to_device = [&] { (void)hipMalloc(&p, 32); };
  p = new float[8];
  to_device();
  touch<<<1, 8>>>(p);
}
