// Each side blocks its own loop by its own constant, and nothing shared depends on it.
#include <hip/hip_runtime.h>
#include <cstdio>
#ifdef __HIP_DEVICE_COMPILE__
#define UNROLL 4
constexpr bool on_device = true;
using Real = float;
#else
#define UNROLL 16
constexpr bool on_device = false;
using Real = double;
#endif
__host__ __device__ inline float sum(const float* p) { Real total = 0; for (int i = 0; i < UNROLL; ++i) total += p[i]; return on_device ? total : -total; }
__global__ void kernel(float* p) { *p = sum(p); }
float launch(float* device, const float* host) { printf("%d\n", UNROLL); kernel<<<1, 1>>>(device); return sum(host); }
