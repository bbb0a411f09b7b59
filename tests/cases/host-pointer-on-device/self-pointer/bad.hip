// The struct is copied by value, but its pointer still refers to the host's original.
#include <hip/hip_runtime.h>
struct Small { float inline_items[4]; float* items = inline_items; };
__global__ void first(Small small, float* out) { *out = small.items[0]; }
void launch(float* out) { Small small; first<<<1, 1>>>(small, out); } // BUG host-pointer-on-device
