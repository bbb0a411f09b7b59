#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

extern float values[64], other[64];

void start() { hipHostRegister(values, 256, hipHostRegisterDefault); }
