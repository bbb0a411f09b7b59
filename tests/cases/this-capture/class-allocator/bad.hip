// One object is managed, but the other is on the stack.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
struct Counter {
  void* operator new(size_t bytes) { void* p; (void)hipMallocManaged(&p, bytes); return p; }
  int count = 0;
  void bump() { run<<<1, 1>>>([=] { ++count; }); } // BUG this-capture
};
int main() { (new Counter)->bump(); Counter local; local.bump(); }
