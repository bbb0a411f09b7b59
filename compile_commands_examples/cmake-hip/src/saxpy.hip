#include <hip/hip_runtime.h>

#include "saxpy.hpp"

__global__ void saxpy_kernel(size_t count, float a, const float *x, float *y) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

bool saxpy(float a, const std::vector<float> &x, std::vector<float> &y) {
  size_t bytes = y.size() * sizeof(float);
  float *device_x = nullptr, *device_y = nullptr;
  bool ok = hipMalloc(&device_x, bytes) == hipSuccess && hipMalloc(&device_y, bytes) == hipSuccess &&
            hipMemcpy(device_x, x.data(), bytes, hipMemcpyHostToDevice) == hipSuccess &&
            hipMemcpy(device_y, y.data(), bytes, hipMemcpyHostToDevice) == hipSuccess;
  if (ok) {
    saxpy_kernel<<<(y.size() + BLOCK_SIZE - 1) / BLOCK_SIZE, BLOCK_SIZE>>>(y.size(), a, device_x, device_y);
    ok = hipMemcpy(y.data(), device_y, bytes, hipMemcpyDeviceToHost) == hipSuccess;
  }
  (void)hipFree(device_x);
  (void)hipFree(device_y);
  return ok;
}
