// nvcc picks the better match, although it is the device's.
#include <cuda_runtime.h>
__device__ int scale(int x);
int scale(double x);
int twice() { return scale(2); }  // BUG wrong-side-call
