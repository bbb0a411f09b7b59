// Each half of the pair goes to its own side.
#include <hip/hip_runtime.h>
#include <utility>
#include <tuple>
#include <optional>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
static std::pair<float*, float*> mirrors() {
  float* device;
  (void)hipMalloc(&device, 32);
  return {new float[8], device};
}
int main() {
  float *host, *device;
  std::tie(host, device) = mirrors();
  host[0] = 1;
  std::optional<float*> maybe = device;
  touch<<<1, 8>>>(*maybe);
}
