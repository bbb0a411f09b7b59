// On an APU the host reaches HIPSpace too.
#define KOKKOS_ARCH_AMD_GFX942_APU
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
  Kokkos::View<float, Kokkos::HIPSpace> device(8);
  run<<<1, 1>>>([=] { device(0) = 1; });
  return device(0) > 0;
}
