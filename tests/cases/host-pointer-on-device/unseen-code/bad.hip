// A function that fills a buffer does not move it.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
void read_samples(float* into, int n);
int main() {
  float* samples = new float[8];
  read_samples(samples, 8);
  touch<<<1, 8>>>(samples); // BUG host-pointer-on-device
}
