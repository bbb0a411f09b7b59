// The intrinsics that nvcc has and Clang lacks, or has for one side only.
// Those that take a pointer have a body, so that the checks see it followed.
#pragma once
#pragma clang system_header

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

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define HIPCHECK_ATOMIC(name)                                                                                          \
  template <class T, class Value> __device__ inline T name(T *address, Value value, int, int = 0) {                    \
    T old = *address;                                                                                                  \
    *address = (T)value;                                                                                               \
    return old;                                                                                                        \
  }
#define HIPCHECK_ATOMICS(operation) HIPCHECK_ATOMIC(__nv_atomic_##operation) HIPCHECK_ATOMIC(__nv_atomic_fetch_##operation)
HIPCHECK_ATOMICS(add)
HIPCHECK_ATOMICS(sub)
HIPCHECK_ATOMICS(and)
HIPCHECK_ATOMICS(or)
HIPCHECK_ATOMICS(xor)
HIPCHECK_ATOMICS(min)
HIPCHECK_ATOMICS(max)
HIPCHECK_ATOMIC(__nv_atomic_store_n)
HIPCHECK_ATOMIC(__nv_atomic_exchange_n)
#undef HIPCHECK_ATOMICS
#undef HIPCHECK_ATOMIC
template <class T> __device__ inline T __nv_atomic_load_n(T *address, int, int = 0) { return *address; }
template <class T, class U> __device__ inline void __nv_atomic_load(T *address, U *result, int, int = 0) {
  *result = *address;
}
template <class T, class U> __device__ inline void __nv_atomic_store(T *address, U *value, int, int = 0) {
  *address = *value;
}
template <class T, class U> __device__ inline void __nv_atomic_exchange(T *address, U *value, U *old, int, int = 0) {
  *old = *address;
  *address = *value;
}
template <class T, class U> __device__ bool __hipcheck_exchange_if_equal(T *address, U *expected, U value);
template <class T, class U, class Value>
__device__ inline bool __nv_atomic_compare_exchange_n(T *address, U *expected, Value value, bool, int, int, int = 0) {
  *expected = *address;
  return __hipcheck_exchange_if_equal(address, expected, (U)value);
}
template <class T, class U>
__device__ inline bool __nv_atomic_compare_exchange(T *address, U *expected, U *value, bool, int, int, int = 0) {
  return __nv_atomic_compare_exchange_n(address, expected, *value, false, 0, 0);
}
__device__ void __nv_atomic_thread_fence(int order, int scope = 0);

#define HIPCHECK_PAIRED(rounding)                                                                                      \
  __device__ float2 __fadd2_##rounding(float2, float2);                                                                \
  __device__ float2 __fmul2_##rounding(float2, float2);                                                                \
  __device__ float2 __ffma2_##rounding(float2, float2, float2);
HIPCHECK_PAIRED(rn)
HIPCHECK_PAIRED(rz)
HIPCHECK_PAIRED(ru)
HIPCHECK_PAIRED(rd)
#undef HIPCHECK_PAIRED

// The C library has functions of the first two names, for the host.
__device__ float __tanhf(float);
__device__ int __signbit(double);
__device__ void *__nv_aligned_device_malloc(size_t size, size_t alignment);
#ifndef __prof_trigger
__device__ void __prof_trigger(int counter);
#endif

// Clang includes the SDK's definitions of these with `__host__` taken out.
#define HIPCHECK_EXTREMES(extreme)                                                                                     \
  int __vi##extreme##_s32_relu(int, int);                                                                              \
  unsigned __vi##extreme##_s16x2_relu(unsigned, unsigned);                                                             \
  int __vib##extreme##_s32(int, int, bool *);                                                                          \
  unsigned __vib##extreme##_u32(unsigned, unsigned, bool *);                                                           \
  unsigned __vib##extreme##_s16x2(unsigned, unsigned, bool *, bool *);                                                 \
  unsigned __vib##extreme##_u16x2(unsigned, unsigned, bool *, bool *);                                                 \
  HIPCHECK_OF_THREE(__vi##extreme##3) HIPCHECK_OF_THREE(__viadd##extreme)
#define HIPCHECK_OF_THREE(name)                                                                                        \
  int name##_s32(int, int, int), name##_s32_relu(int, int, int);                                                       \
  unsigned name##_u32(unsigned, unsigned, unsigned), name##_u16x2(unsigned, unsigned, unsigned);                       \
  unsigned name##_s16x2(unsigned, unsigned, unsigned), name##_s16x2_relu(unsigned, unsigned, unsigned);
HIPCHECK_EXTREMES(min)
HIPCHECK_EXTREMES(max)
#undef HIPCHECK_OF_THREE
#undef HIPCHECK_EXTREMES
unsigned short __nv_bswap16(unsigned short);
unsigned __nv_bswap32(unsigned);
unsigned long long __nv_bswap64(unsigned long long);
