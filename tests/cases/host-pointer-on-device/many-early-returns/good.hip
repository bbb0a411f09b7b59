#include <hip/hip_runtime.h>

__global__ void twice(float* p) { *p *= 2; }

void run(float* p, bool on_gpu, const int* flags) {
  if (!on_gpu) return;
  if (flags[0]) return;
  if (flags[1]) return;
  if (flags[2]) return;
  if (flags[3]) return;
  if (flags[4]) return;
  if (flags[5]) return;
  if (flags[6]) return;
  if (flags[7]) return;
  if (flags[8]) return;
  if (flags[9]) return;
  if (flags[10]) return;
  if (flags[11]) return;
  if (flags[12]) return;
  if (flags[13]) return;
  if (flags[14]) return;
  if (flags[15]) return;
  if (flags[16]) return;
  if (flags[17]) return;
  if (flags[18]) return;
  if (flags[19]) return;
  twice<<<1, 1>>>(p);
}

void start(const int* flags) {
  float value = 1;
  run(&value, false, flags);
}
