// A view is modelled by its memory space, whatever its code does.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
namespace Kokkos {
struct HostSpace;
struct HIPSpace;
template <class T, class Space> struct View {
  using memory_space = Space;
  explicit View(int n);
  __host__ __device__ T& operator()(int i) const { return handle[i]; }
  T* handle;
};
}
int main() {
  Kokkos::View<float, Kokkos::HostSpace> host(8);
  Kokkos::View<float, Kokkos::HIPSpace> device(8);
  run<<<1, 1>>>([=] { device(0) = host(0); }); // BUG host-pointer-on-device
  return device(0) > 0; // BUG device-pointer-on-host
}
