// The pointer is moved by the distance between the two copies.
#include <hip/hip_runtime.h>
#include <cstdlib>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
void launch_on_half() {
  float *host = (float*)malloc(256), *device;
  (void)hipMalloc(&device, 256);
  float* half = host + 32;
  auto distance = device - host;
  half += distance;
  touch<<<1, 32>>>(half);
}
