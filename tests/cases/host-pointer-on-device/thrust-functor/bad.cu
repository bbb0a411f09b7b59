// The functor that Thrust runs on the device holds a host pointer.
#include <cuda_runtime.h>
#include <vector>
#include <thrust/device_vector.h>
#include <thrust/transform.h>
struct Lookup { const float* table; __device__ float operator()(int i) const { return table[i]; } }; // BUG host-pointer-on-device
void gather(thrust::device_vector<int>& indexes, thrust::device_vector<float>& out) {
  std::vector<float> table(8);
  thrust::transform(indexes.begin(), indexes.end(), out.begin(), Lookup{table.data()});
}
