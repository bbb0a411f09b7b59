// The global's initialiser allocates host memory.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
static float* const g_buffer = new float[8];
static const char* g_name = "density";
__global__ void initial(const char* name, char* out) { *out = *name; }
void launch(char* out) {
  touch<<<1, 8>>>(g_buffer); // BUG host-pointer-on-device
  initial<<<1, 1>>>(g_name, out); // BUG host-pointer-on-device
}
