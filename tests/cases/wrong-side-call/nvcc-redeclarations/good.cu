// nvcc merges the attributes of declarations, specializations and instantiations.
#include <cuda_runtime.h>
struct Cell { int value; __device__ void clear(); __host__ __device__ int get() const; };
inline void Cell::clear() { value = 0; }
int Cell::get() const { return value; }
int declared_plain(int);
__host__ __device__ int declared_plain(int x) { return x; }
template <class T> __host__ __device__ T unit() { return T(1); }
template <> float unit<float>() { return 1.f; }
template <class T> __global__ void fill(Cell* cell, T) { cell->clear(); cell->value = declared_plain(cell->get()) + unit<T>(); }
template double unit<double>();
template __global__ void fill<float>(Cell*, float);
struct Scratch { int n; __device__ Scratch() { n = 0; } };
__global__ void shared(int* out) { __shared__ Scratch scratch; *out = scratch.n; }
