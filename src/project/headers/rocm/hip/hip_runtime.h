// Stands in for HIP's runtime when no SDK is installed. Clang's own headers bring the math, `malloc` and `new`.
#pragma once

#include <assert.h>
#include <hip/hip_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__CUDA__)
#error "HIP for NVIDIA GPUs needs HIP's own headers: pass --rocm-path"
#elif defined(__HIP__)

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIPCHECK_LAUNCH(kernel, grid, block, shared, stream, ...)                                                      \
  do {                                                                                                                 \
    kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__);                                                      \
  } while (0)
// The parentheses protect the commas that HIP_KERNEL_NAME lets out.
#define hipLaunchKernelGGL(kernel, ...) HIPCHECK_LAUNCH((kernel), __VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

static constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE;
typedef unsigned long long __hipcheck_lanes;

#include <hipcheck/device_api.h>

__device__ void __syncthreads();
__device__ int __syncthreads_and(int predicate);
__device__ int __syncthreads_or(int predicate);
__device__ int __syncthreads_count(int predicate);
__device__ void __threadfence();
__device__ void __threadfence_block();
__device__ void __threadfence_system();
__device__ int __all(int predicate);
__device__ int __any(int predicate);
__device__ unsigned long long __ballot(int predicate);
__device__ unsigned __lane_id();
__device__ unsigned __popc(unsigned bits);
__device__ unsigned __popcll(unsigned long long bits);
__device__ int __clz(int bits);
__device__ int __clzll(long long bits);
__device__ unsigned __ffs(int bits);
__device__ unsigned __ffsll(long long bits);
__device__ unsigned __brev(unsigned bits);
__device__ int __mul24(int a, int b);
__device__ unsigned __umul24(unsigned a, unsigned b);
__device__ unsigned __umulhi(unsigned a, unsigned b);
__device__ int __float_as_int(float value);
__device__ unsigned __float_as_uint(float value);
__device__ float __int_as_float(int bits);
__device__ float __uint_as_float(unsigned bits);
__device__ long long __double_as_longlong(double value);
__device__ double __longlong_as_double(long long bits);
__device__ long long clock();
__device__ long long clock64();
__device__ inline void abort() { __builtin_trap(); }
__device__ inline void *memcpy(void *to, const void *from, size_t size) { return __builtin_memcpy(to, from, size); }
__device__ inline void *memset(void *to, int value, size_t size) { return __builtin_memset(to, value, size); }

namespace std {
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std

#endif
