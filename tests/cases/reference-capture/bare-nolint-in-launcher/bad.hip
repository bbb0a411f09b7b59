// A comment meant for another tool, in the launcher that everything goes through.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
template <class F> void launch(F f) {
  run<<<1, 1>>>(f); // NOLINT
}
void fill(float* out, float value) {
  launch([&] { *out = value; }); // BUG reference-capture
}
