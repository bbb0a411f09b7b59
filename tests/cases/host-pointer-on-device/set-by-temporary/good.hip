#include <hip/hip_runtime.h>

__global__ void twice(float* p) { *p *= 2; }

struct Switch {
  float** target;
  ~Switch() { (void)hipMalloc(target, 4); }
};

void run() {
  float value = 1, *p = &value, *other = &value;
  Switch{&p};
  twice<<<1, 1>>>(p);
}
