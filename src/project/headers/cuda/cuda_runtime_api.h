// Stands in for CUDA's host API when no SDK is installed.
#pragma once

#include <hipcheck/vector_types.h>
#include <stddef.h>

#define CUDART_VERSION 12090

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

#define HIPCHECK_PREFIXED(name) cuda##name
#define HIPCHECK_DEVICE_PROPERTIES cudaDeviceProp
#include <hipcheck/runtime_api.h>
#undef HIPCHECK_DEVICE_PROPERTIES
#undef HIPCHECK_PREFIXED

typedef cudaError_t cudaError;

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

// Clang turns `<<<...>>>` into calls of these.
extern "C" {
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);
cudaError_t cudaLaunchKernel_ptsz(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                                  cudaStream_t stream);
}
