// Each element is used on its own side, also by an index known only at run time.
#include <hip/hip_runtime.h>
#include <array>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
int main(int argc, char**) {
  std::array<float*, 2> mirror = {new float[8], nullptr};
  (void)hipMalloc(&mirror[1], 32);
  touch<<<1, 8>>>(mirror[1]);
  touch<<<1, 8>>>(mirror[argc > 0]);
  mirror[0][0] = 1;
}
