// The program asks where the pointer lies before it launches.
#include <hip/hip_runtime.h>
#include <vector>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
static bool on_device(const float* p) {
  hipPointerAttribute_t attributes;
  return hipPointerGetAttributes(&attributes, p) == hipSuccess;
}
void process(float* p) { if (on_device(p)) touch<<<1, 8>>>(p); }
int main() { std::vector<float> values(8); process(values.data()); }
