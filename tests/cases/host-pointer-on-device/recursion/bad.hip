// The pointer reaches the launch at the bottom of a recursion.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
void halve(float* p, int n) {
  if (n <= 8) { touch<<<1, 8>>>(p); return; }
  halve(p, n / 2);
  halve(p + n / 2, n / 2);
}
int main() {
  static float values[64];
  halve(values, 64); // BUG host-pointer-on-device
}
