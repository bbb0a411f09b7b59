// A default argument, a conversion and a temporary's destructor each call the host.
#include <hip/hip_runtime.h>
int seed();
struct Handle { __device__ Handle() {} ~Handle(); };
struct Metres { operator float() const; };
__device__ int draw(int from = seed()) { return from; } // BUG wrong-side-call
__global__ void kernel(Metres length, float* out) {
  *out = draw();
  *out += length; // BUG wrong-side-call
  Handle(); // BUG wrong-side-call
}
