// The array of arguments is the host's, and what they point to is not.
#include <cuda_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
void add_node(cudaGraph_t graph) {
  float* values;
  cudaMalloc(&values, 128);
  void* arguments[] = {&values};
  cudaKernelNodeParams node{};
  node.func = (void*)touch;
  node.kernelParams = arguments;
  cudaGraphNode_t added;
  cudaGraphAddKernelNode(&added, graph, nullptr, 0, &node);
}
