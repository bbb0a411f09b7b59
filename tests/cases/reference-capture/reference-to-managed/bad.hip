// A by-value lambda copies a closure that holds a reference.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
void launch(float* out) {
  float scale = 2;
  auto inner = [&scale](float x) { return scale * x; }; // BUG reference-capture
  run<<<1, 1>>>([=] { *out = inner(*out); });
}
