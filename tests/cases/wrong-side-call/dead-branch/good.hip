// No call is generated in a branch that a constant rules out.
#include <hip/hip_runtime.h>
void trace(int);
template <bool Debug> __host__ __device__ void step(int x) { if (Debug) trace(x); Debug && (trace(x), true); }
__global__ void kernel(int x) { step<false>(x); }
void on_host() { step<true>(1); }
