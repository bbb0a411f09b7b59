// Included before every CUDA unit that has an SDK.
#pragma once
#pragma clang system_header

#include <__clang_cuda_runtime_wrapper.h>

// Clang ignores the attribute in CUDA, which would leave a host variable.
#undef __managed__
#define __managed__ __attribute__((device, annotate("managed")))
