// Whoever gets the method's address chooses the object.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
struct Body { float x; void move() { run<<<1, 1>>>([this] { x += 1; }); } };
void later(void (Body::*method)(), Body* body);
void start() {
  Body* body;
  (void)hipMallocManaged(&body, sizeof(Body));
  later(&Body::move, body);
}
