// The kernel is only declared here.
#include <hip/hip_runtime.h>
__global__ void clear(float* p);
int main() { float values[8]; clear<<<1, 8>>>(values); } // BUG host-pointer-on-device
