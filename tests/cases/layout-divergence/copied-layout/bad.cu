// The struct crosses as bytes, and a typedef in it depends on the pass.
#include <cuda_runtime.h>
#ifdef __CUDA_ARCH__
using Real = float;
#else
using Real = double;
#endif
struct Particle { Real mass; int id; }; // BUG layout-divergence
__global__ void read(const void* p, int* out) { *out = static_cast<const Particle*>(p)->id; }
void launch(void* buffer, int* out) {
  Particle particle{};
  particle.id = 7;
  cudaMemcpy(buffer, &particle, sizeof particle, cudaMemcpyHostToDevice);
  read<<<1, 1>>>(buffer, out);
}
