// The shared object itself is on the host's heap.
#include <hip/hip_runtime.h>
#include <memory>
struct Settings { float gain; };
__global__ void apply(const Settings* s, float* out) { *out = s->gain; }
void launch(float* out) {
  auto settings = std::make_shared<Settings>();
  auto alias = settings;
  apply<<<1, 1>>>(alias.get(), out); // BUG host-pointer-on-device
}
