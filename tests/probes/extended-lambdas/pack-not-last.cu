// The enclosing template's pack must be the template's last parameter
#include <cuda_runtime.h>
#define D __device__
#define HD __host__ __device__
template <class F> __global__ void k(F f) { f(); }
template <class F> void go(F f) { k<<<1, 1>>>(f); }
template <class...> struct T {};
template <class... A, class B> void m(T<A...>, B) { go([] D {}); }
void f() { m(T<int>{}, 1); }
