// The other file concerns other memory, and excuses none of these.
#include <hip/hip_runtime.h>
#include <vector>
__global__ void twice(float* p) { p[threadIdx.x] *= 2; }
template <class F> __global__ void run(F f) { f(); }
void vec() { std::vector<float> v(64); twice<<<1, 64>>>(v.data()); } // BUG
void heap() { float* p = new float[64]; twice<<<1, 64>>>(p); } // BUG
float table[64];
void glob() { twice<<<1, 64>>>(table); } // BUG
void stack() { float a[64]; twice<<<1, 64>>>(a); } // BUG
struct Solver { float* out; float step; void advance(); };
void Solver::advance() { run<<<1, 1>>>([=] { *out += step; }); } // BUG
