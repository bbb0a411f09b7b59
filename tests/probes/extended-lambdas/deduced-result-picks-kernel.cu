// A device lambda's deduced return type, asked on the host, picks a kernel instance
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
#include <type_traits>
template <class R> __global__ void r() {}
template <class F> void m(F) { r<std::invoke_result_t<F>><<<1, 1>>>(); }
void f() { m([] D { return 1.5; }); }
