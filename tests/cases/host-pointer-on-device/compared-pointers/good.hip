// A comparison rules the wrong use out.
#include <hip/hip_runtime.h>
struct Small {
  float inside[4];
  float* values = inside;
  ~Small() { if (values != inside) (void)hipHostFree(values); }
};
__global__ void read(float* out, const float* in, const float* none) { *out = in == none ? 0 : *in; }
static float none;
void use(float* out) {
  Small small;
  read<<<1, 1>>>(out, &none, &none);
}
