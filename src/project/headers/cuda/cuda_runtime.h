// Stands in for CUDA's runtime when no SDK is installed. Clang's own headers bring the math and the intrinsics.
#pragma once

#include <hipcheck/language.h>

#ifdef __CUDA__
#define __CUDACC__
// Before <cmath>, or its constexpr functions would take the device's place.
#include <__clang_cuda_math_forward_declares.h>
#endif

#include <assert.h>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __CUDA__

#define CUDA_VERSION CUDART_VERSION
#include <__clang_cuda_libdevice_declares.h>
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
#include <__clang_cuda_cmath.h>

__device__ const int warpSize = 32;
typedef unsigned __hipcheck_lanes;

#include <hipcheck/device_api.h>

extern "C" {
__device__ void *malloc(size_t size);
__device__ void free(void *pointer);
}

// Clang's headers have these for `int` only.
#define HIPCHECK_MIN_MAX(Result, A, B)                                                                                 \
  __device__ Result min(A a, B b);                                                                                     \
  __device__ Result max(A a, B b);
#define HIPCHECK_MIN_MAX_MIXED(Narrow, Wide)                                                                           \
  HIPCHECK_MIN_MAX(Wide, Wide, Wide)                                                                                   \
  HIPCHECK_MIN_MAX(Wide, Narrow, Wide)                                                                                 \
  HIPCHECK_MIN_MAX(Wide, Wide, Narrow)
HIPCHECK_MIN_MAX(long, long, long)
HIPCHECK_MIN_MAX(long long, long long, long long)
HIPCHECK_MIN_MAX(float, float, float)
HIPCHECK_MIN_MAX_MIXED(int, unsigned)
HIPCHECK_MIN_MAX_MIXED(long, unsigned long)
HIPCHECK_MIN_MAX_MIXED(long long, unsigned long long)
HIPCHECK_MIN_MAX_MIXED(float, double)
#undef HIPCHECK_MIN_MAX_MIXED
#undef HIPCHECK_MIN_MAX

namespace std {
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std

#include <new>

#endif
