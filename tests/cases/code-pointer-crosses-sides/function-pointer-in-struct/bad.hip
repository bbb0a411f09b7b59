// The callback in the argument was taken on the host.
#include <hip/hip_runtime.h>
__host__ __device__ inline float half(float x) { return x / 2; }
struct Step { float (*apply)(float); float* p; };
__global__ void advance(Step step) { *step.p = step.apply(*step.p); }
void launch(float* p) { advance<<<1, 1>>>(Step{half, p}); } // BUG code-pointer-crosses-sides
