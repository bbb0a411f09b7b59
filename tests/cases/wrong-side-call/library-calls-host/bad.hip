// The host call is deep in the standard library, and the finding is at the user's call.
#include <hip/hip_runtime.h>
#include <array>
__global__ void kernel(std::array<int, 4> values, int* out) { *out = values.at(*out); } // BUG wrong-side-call
