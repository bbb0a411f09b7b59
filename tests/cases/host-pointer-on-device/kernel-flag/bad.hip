// The flag has the kernel follow the host's scalar.
#include <hip/hip_runtime.h>
__global__ void add(float* out, const float* bias, bool biased) { out[threadIdx.x] += biased ? *bias : 0; }
void launch(float* out) {
  float bias = 2;
  add<<<1, 8>>>(out, &bias, true); // BUG host-pointer-on-device
}
