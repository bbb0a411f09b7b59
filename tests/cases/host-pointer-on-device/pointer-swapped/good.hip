// After the swap the name that held host memory holds the device's, and double buffers stay there.
#include <hip/hip_runtime.h>
#include <utility>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main(int argc, char**) {
  float *a = nullptr, *b = new float[8], *c = nullptr;
  (void)hipMalloc(&a, 32);
  (void)hipMalloc(&c, 32);
  std::swap(a, b);
  for (int step = 0; step < argc; ++step) { touch<<<1, 8>>>(b); std::swap(b, c); }
  a[0] = 1;
}
