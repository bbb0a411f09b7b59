// Host memory is the fallback, and the same flag picks the side and the release.
#include <hip/hip_runtime.h>
#include <cstdlib>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main() {
  float* p = nullptr;
  bool on_gpu = hipMalloc(&p, 32) == hipSuccess;
  if (!on_gpu) p = static_cast<float*>(malloc(32));
  if (on_gpu) touch<<<1, 8>>>(p);
  if (!on_gpu) p[0] = 1;
  on_gpu ? (void)hipFree(p) : free(p);
}
