// The method has no caller here, but the one in the other file has the object in managed memory.
#include <hip/hip_runtime.h>
#include <new>
template <class F> __global__ void run(F f) { f(); }
struct Solver { float total; void advance(); static Solver* create(); };
void Solver::advance() { run<<<1, 1>>>([this] { total += 1; }); }
Solver* Solver::create() { void* p; (void)hipMallocManaged(&p, sizeof(Solver)); return new (p) Solver; }
