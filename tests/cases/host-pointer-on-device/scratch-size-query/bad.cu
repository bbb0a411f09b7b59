// The second call runs.
#include <cuda_runtime.h>
#include <cub/device/device_scan.cuh>
void scan(int* out) {
  int values[4] = {};
  void* scratch = nullptr;
  size_t bytes = 0;
  cub::DeviceScan::ExclusiveSum(scratch, bytes, values, out, 4);
  cudaMalloc(&scratch, bytes);
  cub::DeviceScan::ExclusiveSum(scratch, bytes, values, out, 4);  // BUG host-pointer-on-device
}
