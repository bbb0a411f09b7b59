// Where Clang gives no error, its answer stands.
#include <hip/hip_runtime.h>
int host_only(int);
template <class T> __device__ auto probe(T x, int) -> decltype(host_only(x), char());
template <class T> __device__ long probe(T, ...);
__global__ void kernel(int* out) { static_assert(sizeof(probe(1, 0)) == sizeof(long)); *out = sizeof(host_only(1)); }
