// Correct for nvcc, and not portable.
#include <cuda_runtime.h>
// hipcheck: --portable-to clang
template <class T> struct Get { template <int N> __device__ static T at(T* p) { return p[N]; } };
template <class T> __global__ void first(T* p, void* bytes) {
  *p = Get<T>::at<1>(p);  // BUG clang-rejects
  *p += *(char*)(bytes + 1);  // BUG clang-rejects
}
void launch(int* p) { first << <1, 1 >> > (p, p); }  // BUG clang-rejects
