// A kernel constructs the object in managed memory, and the host makes a virtual call.
#include <hip/hip_runtime.h>
#include <new>
struct Shape { __host__ __device__ virtual float area() const { return 1; } };
__global__ void construct(Shape* shape) { new (shape) Shape; }
float area() {
  Shape* shape;
  (void)hipMallocManaged(&shape, sizeof(Shape));
  construct<<<1, 1>>>(shape);
  (void)hipDeviceSynchronize();
  return shape->area(); // BUG code-pointer-crosses-sides
}
