// The bytes go to the device and back, and no kernel reads them.
#include <hip/hip_runtime.h>
void park(long double* device, long double* values) {
  (void)hipMemcpy(device, values, 32, hipMemcpyHostToDevice);
  (void)hipMemcpy(values, device, 32, hipMemcpyDeviceToHost);
}
