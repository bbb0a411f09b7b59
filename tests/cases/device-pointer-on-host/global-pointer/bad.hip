// One function allocates the global on the device, and another reads it on the host.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
static float* g_result;
static void set_up() { (void)hipMalloc(&g_result, 4); }
static float result() { return *g_result; } // BUG device-pointer-on-host
int main() { set_up(); touch<<<1, 1>>>(g_result); return result() > 0; }
