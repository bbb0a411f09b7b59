// The pointer is replaced through aliases: a reference, a table of slots, a union and bytes.
#include <hip/hip_runtime.h>
#include <cstring>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main(int argc, char**) {
  float *device = nullptr, host[8];
  (void)hipMalloc(&device, 32);
  float *a = host, *b = host, *c = host, *e = host;
  float*& alias = a;
  alias = device;
  float** slots[] = {&b, &c};
  for (float** slot : slots) *slot = device;
  union { float* typed; void* raw; } d{host};
  d.raw = device;
  memcpy(&e, &device, sizeof e);
  for (float* p : {a, b, c, d.typed, e}) touch<<<1, 8>>>(p);
  touch<<<1, 8>>>(b);
  touch<<<1, 8>>>(e);
}
