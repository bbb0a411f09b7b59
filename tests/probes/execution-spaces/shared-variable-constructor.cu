// Shared variables cannot have non-empty constructors
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
struct S { int v; D S() { v = 1; } };
__global__ void r(int* p) { __shared__ S s; *p = s.v; }
