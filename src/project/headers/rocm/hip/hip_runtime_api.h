// Stands in for HIP's host API when no SDK is installed.
#pragma once

#include <hip/hip_version.h>
#include <hipcheck/vector_types.h>
#include <stddef.h>

#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_AMD__
#endif

typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef void *hipDeviceptr_t;

#define HIPCHECK_PREFIXED(name) hip##name
#define HIPCHECK_DEVICE_PROPERTIES hipDeviceProp_t
#include <hipcheck/runtime_api.h>
#undef HIPCHECK_DEVICE_PROPERTIES
#undef HIPCHECK_PREFIXED

#define HIP_SYMBOL(symbol) symbol
#define hipErrorOutOfMemory hipErrorMemoryAllocation
#define hipStreamPerThread ((hipStream_t)2)
#define hipHostMallocDefault 0x0
#define hipHostMallocPortable 0x1
#define hipHostMallocMapped 0x2
#define hipHostMallocWriteCombined 0x4
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000

extern "C" {
hipError_t hipHostMalloc(void **pointer, size_t size, unsigned flags);
hipError_t hipHostFree(void *pointer);
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void *from, size_t size);
hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t size);
hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size);

// Clang turns `<<<...>>>` into calls of these.
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, hipStream_t stream = 0);
hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared = 0, hipStream_t stream = 0);
hipError_t hipLaunchKernel_spt(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                               hipStream_t stream);
}

template <class T> hipError_t hipHostMalloc(T **pointer, size_t size, unsigned flags = hipHostMallocDefault) {
  return hipHostMalloc((void **)pointer, size, flags);
}
