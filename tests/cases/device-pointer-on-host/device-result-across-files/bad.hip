// The buffer comes from another file, which allocates it on the device.
#include <hip/hip_runtime.h>
float* make_buffer(int n) { float* p; (void)hipMalloc(&p, n * sizeof(float)); return p; }
