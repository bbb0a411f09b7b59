// Each kind of memory goes to another kind's function.
#include <hip/hip_runtime.h>
#include <cstdlib>
void release() {
  float *pinned, *device;
  (void)hipHostMalloc(&pinned, 32);
  (void)hipMalloc(&device, 32);
  delete[] pinned; // BUG wrong-memory-api
  free(device); // BUG wrong-memory-api
  (void)hipFree(new float[8]); // BUG wrong-memory-api
}
