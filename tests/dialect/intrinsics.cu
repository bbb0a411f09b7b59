#include <cooperative_groups.h>
__global__ void count(int* total, float* out) {
  __nv_atomic_fetch_add(total, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  int seen = __nv_atomic_load_n(total, __NV_ATOMIC_ACQUIRE);
  __nv_atomic_compare_exchange_n(total, &seen, 0, false, __NV_ATOMIC_RELAXED, __NV_ATOMIC_RELAXED);
  *out = __tanhf(*out);
#if __CUDA_ARCH__ >= 900
  cooperative_groups::this_cluster().sync();
#endif
}
