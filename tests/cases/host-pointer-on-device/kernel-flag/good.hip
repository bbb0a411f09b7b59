// The kernel follows its optional argument only when a flag says so.
#include <hip/hip_runtime.h>
__global__ void add(float* out, const float* bias, bool biased) { out[threadIdx.x] += biased ? bias[threadIdx.x] : 0; }
template <bool Biased> __global__ void scale(float* out, const float* bias) { if (Biased) *out *= *bias; }
void launch(float* out) {
  float unused = 0;
  add<<<1, 8>>>(out, &unused, false);
  scale<false><<<1, 1>>>(out, &unused);
}
