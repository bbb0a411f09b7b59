// Thrust copies between systems by itself, and its references are safe on the host.
#include <cuda_runtime.h>
#include <vector>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/transform.h>
float work(std::vector<float>& values) {
  thrust::device_vector<float> device(values.size());
  thrust::copy(values.data(), values.data() + values.size(), device.begin());
  touch<<<1, 8>>>(thrust::raw_pointer_cast(device.data()));
  touch<<<1, 8>>>(thrust::raw_pointer_cast(&device[0]));
  thrust::transform(device.begin(), device.end(), device.begin(), [] __host__ __device__(float x) { return x + 1; });
  thrust::host_vector<float> host = device;
  device[1] = *device.begin();
  return device[0] + host[0] + *thrust::raw_pointer_cast(host.data());
}
