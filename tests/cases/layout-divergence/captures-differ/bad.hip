// Only the host pass captures the label, so the closure differs.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
void note(const char*);
void launch(float* p, const char* label) {
  run<<<1, 1>>>([=] { // BUG layout-divergence
#ifndef __HIP_DEVICE_COMPILE__
    note(label); // BUG layout-divergence
#endif
    *p = 1;
  });
}
