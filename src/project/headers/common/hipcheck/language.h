// The attributes that HIP and CUDA share. In plain C++ they mean nothing.
#pragma once

#if defined(__HIP__) || defined(__CUDA__)
#define HIPCHECK_ATTRIBUTE(...) __attribute__((__VA_ARGS__))
#else
#define HIPCHECK_ATTRIBUTE(...)
#endif

#ifndef __global__
#define __host__ HIPCHECK_ATTRIBUTE(host)
#define __device__ HIPCHECK_ATTRIBUTE(device)
#define __global__ HIPCHECK_ATTRIBUTE(global)
#define __shared__ HIPCHECK_ATTRIBUTE(shared)
#define __constant__ HIPCHECK_ATTRIBUTE(constant)
#ifdef __HIP__
#define __managed__ HIPCHECK_ATTRIBUTE(managed)
#else
#define __managed__ HIPCHECK_ATTRIBUTE(device, annotate("managed"))
#endif
#endif

#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#ifdef __CUDA__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __grid_constant__ __attribute__((grid_constant))
#else
#define __launch_bounds__(...)
#endif
