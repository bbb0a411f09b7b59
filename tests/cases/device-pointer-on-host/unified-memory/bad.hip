// Unified memory does not make device memory the host's, nor host code the device's.
#include <hip/hip_runtime.h>
// hipcheck: --unified-memory
__host__ __device__ void nothing() {}
__global__ void call(void (*f)()) { f(); }
int main() {
  float* p;
  (void)hipMalloc(&p, 4);
  call<<<1, 1>>>(nothing); // BUG code-pointer-crosses-sides
  return *p > 0; // BUG device-pointer-on-host
}
