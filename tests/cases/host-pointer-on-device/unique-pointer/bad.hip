// The smart pointer owns host memory.
#include <hip/hip_runtime.h>
#include <memory>
#include <utility>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  auto owner = std::make_unique<float[]>(8);
  auto moved = std::move(owner);
  touch<<<1, 8>>>(moved.get()); // BUG host-pointer-on-device
}
