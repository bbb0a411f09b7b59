// After the swap the name that held device memory holds the host's.
#include <hip/hip_runtime.h>
#include <utility>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  float *a = nullptr, *b = new float[8];
  (void)hipMalloc(&a, 32);
  std::swap(a, b);
  touch<<<1, 8>>>(a); // BUG host-pointer-on-device
}
