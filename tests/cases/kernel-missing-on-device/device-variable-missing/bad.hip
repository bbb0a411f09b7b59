// Only the host pass defines the variable that the host copies to.
#include <hip/hip_runtime.h>
#ifndef __HIP_DEVICE_COMPILE__
__device__ int g_limit;
void set(int limit) { (void)hipMemcpyToSymbol(HIP_SYMBOL(g_limit), &limit, sizeof limit); } // BUG kernel-missing-on-device
#endif
