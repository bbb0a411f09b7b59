// The object is copied to the device with the host's vtable pointer in it.
#include <hip/hip_runtime.h>
struct Shape { __host__ __device__ virtual float area() const { return 0; } };
struct Square : Shape { float side = 2; __host__ __device__ float area() const override { return side * side; } };
__global__ void measure(const Shape* shape, float* out) { *out = shape->area(); } // BUG code-pointer-crosses-sides
void launch(float* out) {
  Square square, *copy;
  (void)hipMalloc(&copy, sizeof square);
  (void)hipMemcpy(copy, &square, sizeof square, hipMemcpyHostToDevice);
  measure<<<1, 1>>>(copy, out);
}
