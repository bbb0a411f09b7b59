// The atomic follows its pointer.
#include <cuda_runtime.h>
__global__ void count(int* total) { __nv_atomic_add(total, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE); }
int total() {
  int n = 0;
  count<<<1, 1>>>(&n);  // BUG host-pointer-on-device
  return n;
}
