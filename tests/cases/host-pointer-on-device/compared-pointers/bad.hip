// The two differ, so the loop runs.
#include <hip/hip_runtime.h>
__global__ void clear(float* first, float* last) {
  if (first == last) return;
  for (; first != last; ++first) *first = 0;
}
void launch() {
  float values[4];
  clear<<<1, 1>>>(values, values + 4);  // BUG host-pointer-on-device
}
