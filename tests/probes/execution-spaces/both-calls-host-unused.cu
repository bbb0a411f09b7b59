// An inline host-device function calls a host one, and the device never uses it
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
int h();
inline HD int b() { return h(); }
int f() { return b(); }
