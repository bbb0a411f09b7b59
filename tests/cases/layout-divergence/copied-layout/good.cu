// One side sees an opaque handle of the same size, and nvcc keeps `long double` as wide on both.
#include <cuda_runtime.h>
struct Texture;
struct Image {
#ifdef __CUDA_ARCH__
  void* opaque;
#else
  Texture* texture;
#endif
  long double unused;
  int width;
};
__global__ void read(Image image, int* out) { *out = image.width; }
void launch(Image image, int* out) { read<<<1, 1>>>(image, out); }
