// cuRAND declares `blockDim` and `threadIdx` again, with types that are not Clang's. Like Clang's wrapper, this reads
// that header early with the types replaced. Unlike it, this leaves out the header's own includes: nvcc does not make
// them, and `<memory.h>` or `<cuda.h>` may be the project's.
#pragma once
#pragma clang system_header

#if __has_include(<curand_mtgp32.h>)
#include <curand.h>
#if __has_include(<nv/target>)
#include <nv/target>
#endif

#pragma push_macro("__CUDACC_RTC__")
#define __CUDACC_RTC__ 1
#define dim3 __cuda_builtin_blockDim_t
#define uint3 __cuda_builtin_threadIdx_t
#include <curand_mtgp32_kernel.h>
#undef uint3
#undef dim3
#pragma pop_macro("__CUDACC_RTC__")
#endif
