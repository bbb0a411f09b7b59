#include "gpu.h"
#if !defined(BEFORE) || !defined(AFTER) || (defined(__HIP_DEVICE_COMPILE__) && !defined(__gfx942__))
#error "a setting was lost"
#endif
void fill(int* out, int value) {
  run<<<1, 1>>>([&] { *out = value; });
}
void refill(int* out, int value) {
  run<<<1, 1>>>([&] { *out = value; });
}
float* reserve(unsigned long);
float first() { return *reserve(4); } // "é"
