// What nvcc offers and Clang lacks. Included before every unit that nvcc builds.
#pragma once
#pragma clang system_header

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
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

// Loads and stores with a cache hint. As templates, they give way to the overloads that Clang or the SDK has.
template <class T> struct __hipcheck_same { typedef T type; };
#define HIPCHECK_LOAD(name)                                                                                            \
  template <class T> __device__ inline T name(const T *address) { return *address; }
#define HIPCHECK_STORE(name)                                                                                           \
  template <class T> __device__ inline void name(T *address, typename __hipcheck_same<T>::type value) {                \
    *address = value;                                                                                                  \
  }
HIPCHECK_LOAD(__ldca)
HIPCHECK_LOAD(__ldcg)
HIPCHECK_LOAD(__ldcs)
HIPCHECK_LOAD(__ldcv)
HIPCHECK_LOAD(__ldlu)
HIPCHECK_STORE(__stcg)
HIPCHECK_STORE(__stcs)
HIPCHECK_STORE(__stwb)
HIPCHECK_STORE(__stwt)
#undef HIPCHECK_STORE
#undef HIPCHECK_LOAD

// To Clang every closure is an ordinary one, so code that asks needs none of its workarounds.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
#ifndef __nv_pure__
#define __nv_pure__ __attribute__((pure))
#endif
