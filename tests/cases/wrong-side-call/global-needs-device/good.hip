// No constructor or destructor runs for a device variable.
#include <hip/hip_runtime.h>
struct Plain { Plain() {} ~Plain() {} int n; };
__device__ Plain plain;
__device__ int first();
int size = sizeof(first());
__global__ void set() { plain.n = 1; }
