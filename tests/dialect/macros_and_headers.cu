#include <device_launch_parameters.h>
#include <sm_20_atomic_functions.h>
#include <sm_60_atomic_functions.h>
#if !__CUDACC__ || __CUDA_API_VER_MAJOR__ < 12
#error "not nvcc"
#endif
__attribute__((__noinline__)) void slow();
__device__ __noinline__ int slower() { return 1; }
