// The device policy is given the host vector's raw pointers.
#include <cuda_runtime.h>
#include <vector>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
void order(std::vector<int>& keys) {
  thrust::sort(thrust::device, keys.data(), keys.data() + keys.size()); // BUG host-pointer-on-device
}
