// The class puts its objects into managed memory, and the call is virtual.
#include <cuda_runtime.h>
template <class F> __global__ void run(F f) { f(); }
struct Solver {
  static void* operator new(size_t size) { void* p; cudaMallocManaged(&p, size); return p; }
  virtual void step() = 0;
};
struct Euler : Solver {
  float x;
  void step() override { run<<<1, 1>>>([this] __device__() { x += 1; }); }
};
Solver* make() { return new Euler; }
