// The factor may be the host's.
#include <hip/hip_runtime.h>
extern "C" int hipblasSscal(void* handle, int n, const float* factor, float* x, int stride);
void halve(void* handle, float* values) {
  float factor = 0.5f;
  hipblasSscal(handle, 4, &factor, values, 1);
}
