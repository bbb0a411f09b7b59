// A host vector may hold pointers to device memory.
#include <hip/hip_runtime.h>
#include <vector>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
void launch(int n) {
  std::vector<float*> buffers(n);
  for (auto& buffer : buffers) (void)hipMalloc(&buffer, 32);
  float* extra;
  (void)hipMalloc(&extra, 32);
  buffers.push_back(extra);
  for (float* buffer : buffers) touch<<<1, 8>>>(buffer);
  for (float* buffer : buffers) (void)hipFree(buffer);
}
