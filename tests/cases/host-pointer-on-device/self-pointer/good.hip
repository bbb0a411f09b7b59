// Arrays inside a struct or a closure are copied with it, and the kernel repoints its copy.
#include <hip/hip_runtime.h>
#include <array>
template <class F> __global__ void run(F f) { f(); }
struct Small { float inline_items[4]; float* items = inline_items; };
__global__ void first(Small small, float* out) { small.items = small.inline_items; *out = small.items[0]; }
void launch(float* out) {
  Small small;
  first<<<1, 1>>>(small, out);
  float weights[4] = {1, 2, 3, 4};
  std::array<float, 2> more{};
  run<<<1, 1>>>([=] { *out = weights[threadIdx.x] + more[1] + "abc"[threadIdx.x]; });
}
