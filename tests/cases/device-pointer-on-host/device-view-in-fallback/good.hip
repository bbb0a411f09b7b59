// The host's copy of the method runs only in a fallback, on elements that are not known.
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
  __host__ __device__ void release() const { count(0) -= 1; }
};
__global__ void release_all(Counter* counters) { counters[threadIdx.x].release(); }
bool is_nested();
Counter* counters();
void release() {
  if (is_nested()) counters()->release();
  else release_all<<<1, 1>>>(counters());
}
