// The policy sends the host's iterators to the device.
#include <cuda_runtime.h>
#include <vector>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
float sum() {
  std::vector<float> values(32);
  return thrust::reduce(thrust::device, values.begin(), values.end());  // BUG host-pointer-on-device
}
