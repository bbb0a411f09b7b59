// A kernel argument's members must not depend on it
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
struct S {
#ifndef __CUDA_ARCH__
  long host_only;
#endif
  int* p; };
__global__ void r(S s) { *s.p = 1; }
void f(S s) { r<<<1, 1>>>(s); }
