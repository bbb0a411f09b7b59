// A helper fills the pointer in through a reference, with host memory.
#include <hip/hip_runtime.h>
#include <cstdlib>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
static void reserve(float*& out, int n) { out = static_cast<float*>(malloc(n * sizeof(float))); }
int main() {
  float* p;
  reserve(p, 8);
  touch<<<1, 8>>>(p); // BUG host-pointer-on-device
}
