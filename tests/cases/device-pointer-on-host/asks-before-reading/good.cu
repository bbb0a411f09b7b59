// The program asks where the pointer points, and acts on the answer.
#include <cuda_runtime.h>
bool is_on_device(const void* p) {
  cudaPointerAttributes attributes;
  return cudaPointerGetAttributes(&attributes, p) == cudaSuccess && attributes.type == cudaMemoryTypeDevice;
}
float first(const float* p) {
  if (!is_on_device(p)) return *p;
  float value;
  cudaMemcpy(&value, p, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}
float both() {
  float on_host = 1, *on_device;
  cudaMalloc(&on_device, sizeof(float));
  return first(&on_host) + first(on_device);
}
