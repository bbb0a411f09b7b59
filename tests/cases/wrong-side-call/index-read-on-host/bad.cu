// The host has no thread index.
#include <cuda_runtime.h>
// compiler: clang
__host__ __device__ inline unsigned lane() { return threadIdx.x % 32; }  // BUG wrong-side-call
unsigned first_lane() { return lane(); }
