// The flag that picked the memory is tested the wrong way round.
#include <hip/hip_runtime.h>
int main(int argc, char**) {
  const bool on_gpu = argc > 1;
  float* p = nullptr;
  if (on_gpu) (void)hipMalloc(&p, 32); else p = new float[8];
  if (on_gpu) p[0] = 1; // BUG device-pointer-on-host
}
