// The launcher takes the kernel as a parameter, and builds the argument array from a pack.
#include <cuda_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
template <class... A> void start(void (*kernel)(A...), A... arguments) {
  void* addresses[] = {&arguments...};
  cudaLaunchKernel(reinterpret_cast<void*>(kernel), 1, 8, addresses, 0, nullptr);
}
template <class K, class... A> void timed(K kernel, A... arguments) { start(kernel, arguments...); }
int main() {
  float values[8];
  timed(touch, &values[0]); // BUG host-pointer-on-device
}
