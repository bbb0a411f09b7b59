// The loop's end does not make the launch an alternative to its body.
#include <hip/hip_runtime.h>
__global__ void twice(float* data) { data[threadIdx.x] *= 2; }
int main() {
  float* data = new float[64];
  for (int i = 0; i < 64; ++i) data[i] = i;
  twice<<<1, 64>>>(data); // BUG host-pointer-on-device
}
