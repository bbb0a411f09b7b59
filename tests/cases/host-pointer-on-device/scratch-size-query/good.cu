// With no scratch memory the call only gives a size.
#include <cuda_runtime.h>
#include <cub/device/device_scan.cuh>
size_t scratch_for(int n) {
  int nothing;
  size_t bytes = 0;
  cub::DeviceScan::ExclusiveSum(nullptr, bytes, &nothing, &nothing, n);
  return bytes;
}
