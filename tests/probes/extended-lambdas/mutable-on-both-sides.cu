// A host-device lambda that is `mutable`
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
void f(int v) { go([=] HD () mutable { v++; }); }
