// Its definition.
#include <hip/hip_runtime.h>
__global__ void clear(float* p) { p[threadIdx.x] = 0; }
