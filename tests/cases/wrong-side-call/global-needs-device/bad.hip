// The host runs the initialisers of these, so they cannot use device functions.
#include <hip/hip_runtime.h>
struct Counter { __device__ Counter() : n(0) {} int n; };
__device__ int first();
Counter counter;  // BUG wrong-side-call
int start = first();  // BUG wrong-side-call
