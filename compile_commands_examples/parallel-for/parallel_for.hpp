#pragma once

#include <hip/hip_runtime.h>

template <class Body> __global__ void for_each_index(int count, Body body) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) body(i);
}

template <class Body> void parallel_for(int count, Body body) {
  for_each_index<<<(count + 255) / 256, 256>>>(count, body);
}
