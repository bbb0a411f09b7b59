#include <hip/hip_runtime.h>

void work();

void run() {
  hipDeviceProp_t device;
  hipGetDeviceProperties(&device, 0);
  if (device.cooperativeLaunch) work();
}
