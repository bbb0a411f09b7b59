// The host calls the method on a view of its own.
#include <hip/hip_runtime.h>
namespace Kokkos {
struct HIPSpace {};
template <class T> struct View {
  using memory_space = HIPSpace;
  T* values;
  __host__ __device__ T& operator()(int i) const { return values[i]; }
};
}
struct Counter {
  Kokkos::View<int> count;
  __host__ __device__ void release() const { count(0) -= 1; }  // BUG device-pointer-on-host
};
__global__ void release_all(Counter* counters) { counters[threadIdx.x].release(); }
void release(Kokkos::View<int> count) {
  Counter counter{count};
  counter.release();
}
