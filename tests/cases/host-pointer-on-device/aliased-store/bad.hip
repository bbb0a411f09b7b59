// The pointer survives a trip through an integer and `void*`.
#include <hip/hip_runtime.h>
#include <cstdint>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  float values[8];
  uintptr_t bits = reinterpret_cast<uintptr_t>(values);
  void* erased = reinterpret_cast<void*>(bits);
  touch<<<1, 8>>>(static_cast<float*>(erased) + 1); // BUG host-pointer-on-device
}
