// The zero is no count.
#include <hip/hip_runtime.h>
__global__ void add(float* out, const float* extra, int first, int count) {
  for (int i = first; i < count; ++i) *out += extra[i];
}
void add_one(float* out) {
  float one = 1;
  add<<<1, 1>>>(out, &one, 0, 1);  // BUG host-pointer-on-device
}
