// What nvcc offers and Clang lacks. Included before every unit that nvcc builds.
#pragma once
#pragma clang system_header

#undef __CUDACC__
#define __CUDACC__ 1
// Cooperative groups offer clusters only to nvcc, or with this.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

// nvcc includes these in every unit. Without <math.h>, only the device would have `::isnan`.
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>
#include <utility>

#include "nvcc_intrinsics.h"

// Clang has these for the device only.
#define HIPCHECK_MIN_MAX(Result, A, B)                                                                                 \
  inline Result min(A a, B b) { return b < a ? b : a; }                                                                \
  inline Result max(A a, B b) { return a < b ? b : a; }
#define HIPCHECK_MIN_MAX_MIXED(Narrow, Wide)                                                                           \
  HIPCHECK_MIN_MAX(Narrow, Narrow, Narrow)                                                                             \
  HIPCHECK_MIN_MAX(Wide, Wide, Wide)                                                                                   \
  HIPCHECK_MIN_MAX(Wide, Narrow, Wide)                                                                                 \
  HIPCHECK_MIN_MAX(Wide, Wide, Narrow)
HIPCHECK_MIN_MAX_MIXED(int, unsigned)
HIPCHECK_MIN_MAX_MIXED(long, unsigned long)
HIPCHECK_MIN_MAX_MIXED(long long, unsigned long long)
HIPCHECK_MIN_MAX_MIXED(float, double)
#undef HIPCHECK_MIN_MAX_MIXED
#undef HIPCHECK_MIN_MAX
inline void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

// The wrapper sets the enumerators when it sees the template instantiated.
template <class T> struct __hipcheck_closure {
  enum : int { host = 0, device = 0, in_device_code = 0, written_result = 0 };
};
template <class T, class Is = __hipcheck_closure<T>> struct __hipcheck_extended {
  static const bool device = Is::device && !Is::in_device_code && !Is::host;
  static const bool host_device = Is::device && !Is::in_device_code && Is::host;
  static const bool preserved_result = device && Is::written_result;
};
#define __nv_is_extended_device_lambda_closure_type(...) (::__hipcheck_extended<__VA_ARGS__>::device)
#define __nv_is_extended_host_device_lambda_closure_type(...) (::__hipcheck_extended<__VA_ARGS__>::host_device)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...)                                                 \
  (::__hipcheck_extended<__VA_ARGS__>::preserved_result)

// Clang knows it as a keyword. The SDK's macro would break `__attribute__((__noinline__))`.
#undef __noinline__
#define __noinline__ __noinline__
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
#ifndef __nv_pure__
#define __nv_pure__ __attribute__((pure))
#endif
