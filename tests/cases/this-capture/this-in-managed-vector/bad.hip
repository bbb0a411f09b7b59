// Only the numbers are in managed memory, and the objects are not.
#include <hip/hip_runtime.h>
#include <vector>
template <class F> __global__ void run(F f) { f(); }
template <class T> struct Managed {
  using value_type = T;
  T* allocate(size_t n) { T* p; (void)hipMallocManaged(&p, n * sizeof(T)); return p; }
  void deallocate(T* p, size_t) { (void)hipFree(p); }
};
struct Body { float x; void move() { run<<<1, 1>>>([this] { x += 1; }); } };  // BUG this-capture
Body& find_body();
void move_one() {
  std::vector<float, Managed<float>> masses(4);
  find_body().move();
}
