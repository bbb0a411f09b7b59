// The lambda's text differs by side, but its captures do not.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
void note(float*);
void launch(float* p) {
  run<<<1, 1>>>([=] {
#ifdef __HIP_DEVICE_COMPILE__
    *p = threadIdx.x;
#else
    note(p);
#endif
  });
#ifndef __HIP_DEVICE_COMPILE__
  auto later = [] {};
  later();
#endif
}
