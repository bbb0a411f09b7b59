// The global is host memory at first, and device memory by the time of the launch.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
static float* g_data;
static void load() { g_data = new float[8](); }
static void upload() {
  float* old = g_data;
  (void)hipMalloc(&g_data, 32);
  (void)hipMemcpy(g_data, old, 32, hipMemcpyHostToDevice);
  delete[] old;
}
int main() { load(); g_data[0] = 1; upload(); touch<<<1, 8>>>(g_data); }
