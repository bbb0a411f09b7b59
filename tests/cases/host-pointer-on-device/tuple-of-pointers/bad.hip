// The pointer travels in a tuple and a structured binding.
#include <hip/hip_runtime.h>
#include <utility>
#include <tuple>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
static std::pair<float*, float*> mirrors() {
  float* device;
  (void)hipMalloc(&device, 32);
  return {new float[8], device};
}
int main() {
  auto [device, host] = mirrors();
  auto packed = std::make_tuple(8, device);
  touch<<<1, 8>>>(std::get<1>(packed)); // BUG host-pointer-on-device
}
