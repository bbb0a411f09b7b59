#include "parallel_for.hpp"

__device__ float samples[1024];

void fill(float value) {
  parallel_for(1024, [&](int i) { samples[i] = value; });
}
