// The device functions that HIP and CUDA share, and that Clang's own headers leave to the SDK.
// Those that take a pointer have a body, so that the checks see it followed.
#pragma once

#include <hipcheck/vector_types.h>

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;

#define HIPCHECK_ATOMIC(name, T, result)                                                                               \
  __device__ inline T name(T *address, T value) {                                                                      \
    T old = *address;                                                                                                  \
    *address = result;                                                                                                 \
    return old;                                                                                                        \
  }
#define HIPCHECK_NUMBER_FUNCTIONS(T)                                                                                   \
  HIPCHECK_ATOMIC(atomicAdd, T, old + value)                                                                           \
  HIPCHECK_ATOMIC(atomicAdd_system, T, old + value)                                                                    \
  HIPCHECK_ATOMIC(atomicSub, T, old - value)                                                                           \
  HIPCHECK_ATOMIC(atomicExch, T, value)                                                                                \
  HIPCHECK_ATOMIC(atomicMin, T, value < old ? value : old)                                                             \
  HIPCHECK_ATOMIC(atomicMax, T, value > old ? value : old)                                                             \
  __device__ inline T atomicCAS(T *address, T expected, T value) {                                                     \
    return atomicExch(address, *address == expected ? value : *address);                                               \
  }                                                                                                                    \
  __device__ T __shfl(T value, int lane, int width = warpSize);                                                        \
  __device__ T __shfl_up(T value, unsigned delta, int width = warpSize);                                               \
  __device__ T __shfl_down(T value, unsigned delta, int width = warpSize);                                             \
  __device__ T __shfl_xor(T value, int lanes, int width = warpSize);                                                   \
  __device__ T __shfl_sync(__hipcheck_lanes mask, T value, int lane, int width = warpSize);                            \
  __device__ T __shfl_up_sync(__hipcheck_lanes mask, T value, unsigned delta, int width = warpSize);                   \
  __device__ T __shfl_down_sync(__hipcheck_lanes mask, T value, unsigned delta, int width = warpSize);                 \
  __device__ T __shfl_xor_sync(__hipcheck_lanes mask, T value, int lanes, int width = warpSize);
#define HIPCHECK_INTEGER_FUNCTIONS(T)                                                                                  \
  HIPCHECK_NUMBER_FUNCTIONS(T)                                                                                         \
  HIPCHECK_ATOMIC(atomicAnd, T, old & value)                                                                           \
  HIPCHECK_ATOMIC(atomicOr, T, old | value)                                                                            \
  HIPCHECK_ATOMIC(atomicXor, T, old ^ value)
HIPCHECK_INTEGER_FUNCTIONS(int)
HIPCHECK_INTEGER_FUNCTIONS(unsigned)
HIPCHECK_INTEGER_FUNCTIONS(long)
HIPCHECK_INTEGER_FUNCTIONS(unsigned long)
HIPCHECK_INTEGER_FUNCTIONS(long long)
HIPCHECK_INTEGER_FUNCTIONS(unsigned long long)
HIPCHECK_NUMBER_FUNCTIONS(float)
HIPCHECK_NUMBER_FUNCTIONS(double)
HIPCHECK_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
HIPCHECK_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
#undef HIPCHECK_INTEGER_FUNCTIONS
#undef HIPCHECK_NUMBER_FUNCTIONS
#undef HIPCHECK_ATOMIC

template <class T> __device__ inline T __ldg(const T *address) { return *address; }

__device__ void __syncwarp(__hipcheck_lanes mask = ~__hipcheck_lanes());
__device__ __hipcheck_lanes __activemask();
__device__ __hipcheck_lanes __ballot_sync(__hipcheck_lanes mask, int predicate);
__device__ int __all_sync(__hipcheck_lanes mask, int predicate);
__device__ int __any_sync(__hipcheck_lanes mask, int predicate);

extern "C" {
__device__ int printf(const char *format, ...);
__device__ inline void __assert_fail(const char *, const char *, unsigned, const char *) { __builtin_trap(); }
}
