// A host template cannot call a device function
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
D int d() { return 1; }
template <class T> T m() { return d(); }
int f() { return m<int>(); }
