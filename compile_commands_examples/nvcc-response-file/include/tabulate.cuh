#pragma once

template <class Function> __global__ void tabulate_kernel(int *out, int count, Function function) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = function(i);
}

// Sets out[i] = function(i) on the GPU.
template <class Function> void tabulate(int *out, int count, Function function) {
  tabulate_kernel<<<(count + BLOCK_SIZE - 1) / BLOCK_SIZE, BLOCK_SIZE>>>(out, count, function);
}
