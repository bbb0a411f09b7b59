// A choice of side inside a loop is still a choice.
#include <hip/hip_runtime.h>
__global__ void twice(float* data) { data[threadIdx.x] *= 2; }
bool device_reads_host_memory();
int main() {
  float* data = new float[64];
  for (;;) {
    if (device_reads_host_memory()) {
      twice<<<1, 64>>>(data);
      break;
    }
    if ((data[0] = 1)) break;
  }
}
