// A virtual call decides where the buffer goes.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
struct Space { virtual void place(float*& p) = 0; };
void launch(Space& space) {
  float* p = new float[8];
  space.place(p);
  touch<<<1, 8>>>(p);
}
