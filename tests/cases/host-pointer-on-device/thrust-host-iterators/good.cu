// With no policy, Thrust copies between the sides.
#include <cuda_runtime.h>
#include <vector>
#include <thrust/device_vector.h>
void upload(thrust::device_vector<float>& device) {
  std::vector<float> values(32);
  thrust::copy(values.begin(), values.end(), device.begin());
}
