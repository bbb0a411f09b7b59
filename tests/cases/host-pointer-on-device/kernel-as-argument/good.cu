// The same launcher starts a kernel that only compares its pointer.
#include <cuda_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
__global__ void compare(float* p, bool* out) { *out = p == nullptr; }
template <class K, class... A> void start(K kernel, A... arguments) { kernel<<<1, 1>>>(arguments...); }
void launch(bool* out, float* device) {
  float values[8];
  start(compare, &values[0], out);
  start(touch, device);
}
