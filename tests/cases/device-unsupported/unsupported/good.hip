// Only the host emits the code that throws.
#include <hip/hip_runtime.h>
__host__ __device__ inline int checked(int x) {
#ifndef __HIP_DEVICE_COMPILE__
  if (x < 0) throw x;
#endif
  return x;
}
template <class F> int guarded(F f) { try { return f(); } catch (...) { return 0; } }
__global__ void kernel(int* out) { *out = checked(*out); }
int on_host(int n) { return guarded([=] { if (n) throw n; return checked(n); }); }
