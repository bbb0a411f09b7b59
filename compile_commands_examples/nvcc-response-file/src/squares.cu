#include <cstdio>
#include <vector>

#include "tabulate.cuh"

int main() {
  std::vector<int> squares(100);
  size_t bytes = squares.size() * sizeof(int);
  int *device = nullptr;
  if (cudaMalloc(&device, bytes) != cudaSuccess) return 1;

  int first = 1;
  tabulate(device, squares.size(), [=] __device__(int i) { return (first + i) * (first + i); });

  cudaError_t status = cudaMemcpy(squares.data(), device, bytes, cudaMemcpyDeviceToHost);
  cudaFree(device);
  if (status != cudaSuccess) return 1;
  std::printf("%d\n", squares.back());
}
