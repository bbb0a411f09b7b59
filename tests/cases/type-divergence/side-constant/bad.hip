// The host sizes a buffer by a macro that is larger on the device.
#include <hip/hip_runtime.h>
#ifdef __HIP_DEVICE_COMPILE__
#define LANES 64
#else
#define LANES 32 // BUG type-divergence
#endif
__global__ void fill(float* p) { for (int i = 0; i < LANES; ++i) p[i] = 0; }
static int bytes() { return LANES * sizeof(float); }
void launch() { float* p; (void)hipMalloc(&p, bytes()); fill<<<1, 1>>>(p); }
