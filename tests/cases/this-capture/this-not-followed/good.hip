// `this` is captured, but only for a method that touches no member.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
struct Filter {
  static constexpr float gain = 2;
  float state;
  __device__ float twice(float x) const { return gain * x; }
  void apply(float* p) { run<<<1, 1>>>([=] { *p = twice(*p); }); }
  void copy(float* p) { run<<<1, 1>>>([=, *this] { *p = state; }); }
};
int main() { float* p; (void)hipMalloc(&p, 4); Filter f{}; f.apply(p); f.copy(p); }
