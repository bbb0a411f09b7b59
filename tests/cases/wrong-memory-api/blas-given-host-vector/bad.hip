// The factor may be the host's, but the vector may not.
#include <hip/hip_runtime.h>
extern "C" int hipblasSscal(void* handle, int n, const float* factor, float* x, int stride);
void halve(void* handle) {
  float factor = 0.5f, values[4] = {};
  hipblasSscal(handle, 4, &factor, values, 1);  // BUG wrong-memory-api
}
