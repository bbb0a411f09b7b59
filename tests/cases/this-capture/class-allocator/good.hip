// The class's own `operator new` puts it in managed memory.
#include <hip/hip_runtime.h>
#include <memory>
template <class F> __global__ void run(F f) { f(); }
struct Managed {
  void* operator new(size_t bytes) { void* p; (void)hipMallocManaged(&p, bytes); return p; }
  void operator delete(void* p) { (void)hipFree(p); }
};
struct Counter : Managed {
  int count = 0;
  Counter() { run<<<1, 1>>>([this] { count = 1; }); }
  void bump() { run<<<1, 1>>>([=] { ++count; }); }
};
int main() { auto counter = std::make_unique<Counter>(); counter->bump(); }
