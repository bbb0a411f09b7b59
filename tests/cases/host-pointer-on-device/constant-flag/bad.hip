// The constant flag selects the kernel for host memory.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
enum class Backend { Serial, Threads, Gpu };
void scale(float* p, Backend backend) {
  switch (backend) {
    case Backend::Serial:
    case Backend::Threads: for (int i = 0; i < 8; ++i) p[i] += 1; break;
    case Backend::Gpu: touch<<<1, 8>>>(p); break;
  }
}
int main() {
  float values[8] = {};
  scale(values, Backend::Gpu); // BUG host-pointer-on-device
}
