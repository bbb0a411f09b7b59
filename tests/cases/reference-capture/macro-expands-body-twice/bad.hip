// Only the second copy of the body is launched, and it captures by reference.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
#define BOTH(body) [=]() body(); run<<<1, 1>>>([&]() body);
void set(int* p, int n) { BOTH({ *p = n; }) }  // BUG reference-capture
