// Each of these is emitted for the device.
#include <hip/hip_runtime.h>
thread_local int t_calls;
__host__ __device__ inline int checked(int x) { if (x < 0) throw x; return x; } // BUG device-unsupported
__global__ void kernel(int* out, int n) {
  int scratch[n]; // BUG device-unsupported
  scratch[0] = checked(n);
  *out = scratch[0] + t_calls; // BUG device-unsupported
}
