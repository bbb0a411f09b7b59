// The callback is fetched from a device variable.
#include <hip/hip_runtime.h>
__host__ __device__ inline float half(float x) { return x / 2; }
__device__ float (*g_half)(float) = half;
struct Step { float (*apply)(float); float* p; };
__global__ void advance(Step step) { *step.p = step.apply(*step.p); }
void launch(float* p) {
  Step step{half, p};
  (void)hipMemcpyFromSymbol(&step.apply, HIP_SYMBOL(g_half), sizeof step.apply);
  advance<<<1, 1>>>(step);
}
