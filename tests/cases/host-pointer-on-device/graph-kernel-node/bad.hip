// The node's argument points to the host's heap.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
void add_node(hipGraph_t graph) {
  float* values = new float[32];
  void* arguments[] = {&values};
  hipKernelNodeParams node{};
  node.func = (void*)touch;
  node.kernelParams = arguments;
  hipGraphNode_t added;
  (void)hipGraphAddKernelNode(&added, graph, nullptr, 0, &node);  // BUG host-pointer-on-device
}
