// One vector is registered and the other is launched.
#include <hip/hip_runtime.h>
#include <vector>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  std::vector<float> a(8), b(8);
  (void)hipHostRegister(a.data(), 32, 0);
  touch<<<1, 8>>>(a.data());
  touch<<<1, 8>>>(b.data()); // BUG host-pointer-on-device
}
