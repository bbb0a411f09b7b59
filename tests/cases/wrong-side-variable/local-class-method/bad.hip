// Nothing calls the method yet.
#include <hip/hip_runtime.h>
void count() {
  static int calls;
  struct Reader { __device__ int read() { return calls; } };  // LATENT wrong-side-variable
}
