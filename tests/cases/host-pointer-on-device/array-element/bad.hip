// The wrong element of a pair of mirrors is launched.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  float* mirror[2] = {new float[8], nullptr};
  (void)hipMalloc(&mirror[1], 32);
  touch<<<1, 8>>>(mirror[0]); // BUG host-pointer-on-device
}
