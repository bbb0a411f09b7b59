// The class's own allocator gives ordinary memory.
#include <cuda_runtime.h>
#include <cstdlib>
template <class F> __global__ void run(F f) { f(); }
struct Solver {
  static void* operator new(size_t size) { return malloc(size); }
  virtual void step() = 0;
};
struct Euler : Solver {
  float x;
  void step() override { run<<<1, 1>>>([this] __device__() { x += 1; }); }  // BUG this-capture
};
Solver* make() { return new Euler; }
