// The constant picks another instance of the kernel in each pass.
#include <hip/hip_runtime.h>
#ifdef __HIP_DEVICE_COMPILE__
constexpr int tile = 64;
#else
constexpr int tile = 32;
#endif
template <int N> __global__ void fill(float* p) { p[N] = 0; }
void launch(float* p) { fill<tile><<<1, 1>>>(p); } // BUG kernel-missing-on-device
