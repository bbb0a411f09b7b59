// The accessor picks the mirror by the side that it is compiled for, and a copy constructor swaps it in.
#include <hip/hip_runtime.h>
struct Dual {
  float *host = new float[8], *device = nullptr;
  Dual() { (void)hipMalloc(&device, 32); }
  __host__ __device__ float& operator[](int i) const {
#ifdef __HIP_DEVICE_COMPILE__
    return device[i];
#else
    return host[i];
#endif
  }
};
struct Migrating {
  float* p = new float[8];
  Migrating() = default;
  Migrating(const Migrating&) { (void)hipMalloc(&p, 32); }
};
template <class F> __global__ void by_value(F f) { f(); }
int main() {
  Dual dual;
  dual[0] = 1;
  by_value<<<1, 1>>>([=] { dual[0] += 1; });
  Migrating moving;
  by_value<<<1, 1>>>([=] { moving.p[0] = 1; });
}
