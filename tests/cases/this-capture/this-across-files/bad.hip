// The caller in the other file has the object on its stack.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
struct Solver { float total; void advance(); };
void Solver::advance() { run<<<1, 1>>>([this] { total += 1; }); } // BUG this-capture
