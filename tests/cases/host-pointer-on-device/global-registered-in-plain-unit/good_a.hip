#include <hip/hip_runtime.h>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

float values[64], other[64];

void run() { scale<<<1, 64>>>(values); }
