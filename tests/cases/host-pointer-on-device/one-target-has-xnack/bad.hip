// The other two targets still fault.
// command: clang++ -x hip -std=c++17 --offload-arch=gfx90a:xnack- --offload-arch=gfx90a:xnack+ --offload-arch=gfx1100
#include <hip/hip_runtime.h>
#include <vector>
__global__ void twice(float* p) { p[threadIdx.x] *= 2; }
template <class F> __global__ void run(F f) { f(); }
void scale(std::vector<float>& v) { twice<<<1, 64>>>(v.data()); } // BUG
void fill(float* out, float value) { run<<<1, 1>>>([&] __device__ { *out = value; }); } // BUG
