// An inline host-device function calls a device one, and only the device uses it
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
D int d() { return 1; }
inline HD int b() { return d(); }
__global__ void r(int* p) { *p = b(); }
