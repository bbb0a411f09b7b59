// With a count of zero the kernel follows nothing.
#include <hip/hip_runtime.h>
__global__ void add(float* out, const float* extra, int count) {
  for (int i = 0; i < count; ++i) *out += extra[i];
}
void add_all(float* out, const float* extra, int count) { add<<<1, 1>>>(out, extra, count); }
void add_none(float* out) {
  float nothing;
  add_all(out, &nothing, 0);
}
