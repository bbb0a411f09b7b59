// A pointer to allocated memory is no symbol.
#include <hip/hip_runtime.h>
void upload(const float* values) {
  float* device;
  (void)hipMalloc(&device, 16);
  (void)hipMemcpyToSymbol(device, values, 16);  // BUG wrong-memory-api
}
