// The helper replaces the host pointer with its device copy.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
template <class T> void upload(T** p, int n) {
  T* copy;
  (void)hipMalloc(reinterpret_cast<void**>(&copy), n * sizeof(T));
  (void)hipMemcpy(copy, *p, n * sizeof(T), hipMemcpyHostToDevice);
  *p = copy;
}
int main() {
  float values[8] = {};
  float* p = values;
  upload(&p, 8);
  touch<<<1, 8>>>(p);
}
