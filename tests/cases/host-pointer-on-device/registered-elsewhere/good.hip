// Members and globals are registered by another function than the one that launches.
#include <hip/hip_runtime.h>
#include <vector>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
static float g_table[8];
void pin_table() { (void)hipHostRegister(g_table, sizeof g_table, 0); }
void use_table() { touch<<<1, 8>>>(g_table); }
struct Stream {
  std::vector<float> staging;
  void open() { (void)hipHostRegister(staging.data(), 32, 0); }
  void push() { touch<<<1, 8>>>(staging.data()); }
};
void both(Stream& stream) { stream.open(); }
