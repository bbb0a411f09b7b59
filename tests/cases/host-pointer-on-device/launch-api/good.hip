// The array and the argument variables are on the host's stack, as they must be.
#include <hip/hip_runtime.h>
struct View { float* p; int n; };
__global__ void fill(View view, float value) { view.p[threadIdx.x] = value; }
int main() {
  View view{nullptr, 8};
  (void)hipMalloc(&view.p, 32);
  float value = 1;
  void* arguments[] = {&view, &value};
  (void)hipLaunchKernel(reinterpret_cast<const void*>(fill), dim3(1), dim3(8), arguments, 0, nullptr);
}
