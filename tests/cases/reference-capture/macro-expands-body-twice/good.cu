// Both lambdas end at one token of the source, and only the first is launched.
#include <cuda_runtime.h>
template <class F> __global__ void run(F f) { f(); }
#define ANYWHERE(on_device, body) \
  if (on_device) run<<<1, 1>>>([=] __device__() body); else [=]() body();
void clear(bool on_device, int* p) { ANYWHERE(on_device, { *p = 0; }) }
