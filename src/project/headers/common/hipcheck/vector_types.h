// `float4`, `make_float4`, `dim3` and their kin.
#pragma once

#include <hipcheck/language.h>

#define HIPCHECK_VECTORS(name, T)                                                                                      \
  struct name##1 { T x; };                                                                                             \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                                                 \
  struct name##3 { T x, y, z; };                                                                                       \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                                      \
  __host__ __device__ inline name##1 make_##name##1(T x) { return {x}; }                                               \
  __host__ __device__ inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                       \
  __host__ __device__ inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                               \
  __host__ __device__ inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
HIPCHECK_VECTORS(char, signed char)
HIPCHECK_VECTORS(uchar, unsigned char)
HIPCHECK_VECTORS(short, short)
HIPCHECK_VECTORS(ushort, unsigned short)
HIPCHECK_VECTORS(int, int)
HIPCHECK_VECTORS(uint, unsigned)
HIPCHECK_VECTORS(long, long)
HIPCHECK_VECTORS(ulong, unsigned long)
HIPCHECK_VECTORS(longlong, long long)
HIPCHECK_VECTORS(ulonglong, unsigned long long)
HIPCHECK_VECTORS(float, float)
HIPCHECK_VECTORS(double, double)
#undef HIPCHECK_VECTORS

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __host__ __device__ constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
};
