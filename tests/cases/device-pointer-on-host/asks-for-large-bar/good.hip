// It goes on only where the host can read the device's memory.
#include <hip/hip_runtime.h>
int first(const hipDeviceProp_t& properties) {
  if (!properties.isLargeBar) return 0;
  int* values;
  (void)hipMalloc(&values, 4);
  return *values;
}
