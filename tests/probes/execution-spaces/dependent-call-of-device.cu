// A host template cannot make a dependent call of a device function
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
template <class T> D T d(T v) { return v; }
template <class T> T m(T v) { return d(v); }
int f() { return m(1); }
