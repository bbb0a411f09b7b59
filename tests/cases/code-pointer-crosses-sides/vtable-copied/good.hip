// The kernel makes its own copy, and other calls need no vtable.
#include <hip/hip_runtime.h>
#include <new>
struct Shape { __host__ __device__ virtual float area() const { return 0; } };
struct Square final : Shape { float side = 2; __host__ __device__ float area() const override { return side * side; } };
__device__ float measure(const Shape& shape) { return shape.area(); }
__global__ void kernel(Square square, const Square* managed, float* out) {
  Square own(square);
  *out = measure(own) + square.area() + managed->area();
}
void launch(float* out) {
  void* storage;
  (void)hipMallocManaged(&storage, sizeof(Square));
  kernel<<<1, 1>>>(Square(), new (storage) Square, out);
}
