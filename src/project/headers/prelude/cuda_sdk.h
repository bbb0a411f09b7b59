// Included before every CUDA unit that has an SDK.
#pragma once
#pragma clang system_header

// Clang declares these for every architecture. With nvcc, older ones bring their own `atomicAdd` for `double`.
#if defined(__CUDACC_VER_MAJOR__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#define __SM_60_ATOMIC_FUNCTIONS_H__
#define __SM_60_ATOMIC_FUNCTIONS_HPP__
#endif

#ifdef __CUDACC_VER_MAJOR__
#include "nvcc_indexes.h"
#endif

#define __hipcheck_quoted(path) #path
#ifndef __hipcheck_in_sdk
#define __hipcheck_in_sdk(header) #header
#endif

#define CURAND_MTGP32_KERNEL_H
#include "clang_cuda_wrapper.h"
#undef CURAND_MTGP32_KERNEL_H
#include "curand_indexes.h"

// Clang has included the definitions that these declare, or brings its own. A program may include them all the same.
#define __SM_20_ATOMIC_FUNCTIONS_H__
#define __SM_20_INTRINSICS_H__
#define __SM_30_INTRINSICS_H__
#define __SM_32_ATOMIC_FUNCTIONS_H__
#define __SM_32_INTRINSICS_H__
#define __SM_60_ATOMIC_FUNCTIONS_H__
#define __SM_61_INTRINSICS_H__

// Clang ignores the attribute in CUDA, which would leave a host variable.
#undef __managed__
#define __managed__ __attribute__((device, annotate("managed")))
