// `threadIdx` and its kin, in place of Clang's. With nvcc they can be copied, as into `auto` or a template.
#pragma once
#pragma clang system_header

#define __CUDA_BUILTIN_VARS_H

struct uint3;
struct dim3;

#define HIPCHECK_AXIS(axis, source)                                                                                  \
  __declspec(property(get = __read_##axis)) unsigned axis;                                                             \
  __attribute__((device)) static unsigned __read_##axis() { return __nvvm_read_ptx_sreg_##source##_##axis(); }
// Clang's wrapper of the runtime defines the conversions.
#define HIPCHECK_INDEX(name, source)                                                                                 \
  struct __cuda_builtin_##name##_t {                                                                                   \
    HIPCHECK_AXIS(x, source)                                                                                         \
    HIPCHECK_AXIS(y, source)                                                                                         \
    HIPCHECK_AXIS(z, source)                                                                                         \
    __attribute__((device)) operator dim3() const;                                                                     \
    __attribute__((device)) operator uint3() const;                                                                    \
  };                                                                                                                   \
  extern const __attribute__((device, weak)) __cuda_builtin_##name##_t name;
HIPCHECK_INDEX(threadIdx, tid)
HIPCHECK_INDEX(blockIdx, ctaid)
HIPCHECK_INDEX(blockDim, ntid)
HIPCHECK_INDEX(gridDim, nctaid)
#undef HIPCHECK_INDEX
#undef HIPCHECK_AXIS

__attribute__((device)) const int warpSize = 32;
