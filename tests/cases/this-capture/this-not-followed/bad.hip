// The method that the lambda calls reads a member, and nothing visible calls the launcher.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
struct Filter {
  float state;
  __device__ float step(float x) const { return state * x; }
  void apply(float* p) { run<<<1, 1>>>([=] { *p = step(*p); }); } // BUG this-capture
};
