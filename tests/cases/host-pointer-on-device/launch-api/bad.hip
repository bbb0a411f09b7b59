// The argument array of the launch call carries a host pointer.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  float values[8], *p = values;
  void* arguments[] = {&p};
  (void)hipLaunchKernel(reinterpret_cast<const void*>(touch), dim3(1), dim3(8), arguments, 0, nullptr); // BUG host-pointer-on-device
}
