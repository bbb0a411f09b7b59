// The vector's allocator puts the objects where the device can reach them.
#include <hip/hip_runtime.h>
#include <vector>
template <class F> __global__ void run(F f) { f(); }
template <class T> struct Managed {
  using value_type = T;
  T* allocate(size_t n) { T* p; (void)hipMallocManaged(&p, n * sizeof(T)); return p; }
  void deallocate(T* p, size_t) { (void)hipFree(p); }
};
struct Body { float x; void move() { run<<<1, 1>>>([this] { x += 1; }); } };
void move_all() {
  std::vector<Body, Managed<Body>> bodies(4);
  for (Body& body : bodies) body.move();
}
