// Included before every HIP unit.
#pragma once
#pragma clang system_header

#include <__clang_hip_runtime_wrapper.h>

// The hip_fp16.h of HIP 5 calls two functions that only older Clangs declare.
#if HIP_VERSION_MAJOR < 6
extern "C" {
__device__ inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) { return 1 / x; }
__device__ inline __2f16 __llvm_amdgcn_rcp_2f16(__2f16 x) { return 1 / x; }
}
#endif
