// Device code must not dereference a string literal of the host
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
__global__ void r(const char* s, char* p) { *p = *s; }
void f(char* p) { r<<<1, 1>>>("name", p); }
