// A helper passes the shadow's address on to the symbol API, and a kernel repoints a managed struct.
#include <hip/hip_runtime.h>
__device__ float g_scratch[8];
struct Holder { float* p; };
__global__ void repoint(Holder* holder) { holder->p = g_scratch; }
__global__ void use(Holder* holder) { holder->p[0] = 1; }
template <class T> void upload(T& symbol, const T& value) { (void)hipMemcpyToSymbol(HIP_SYMBOL(symbol), &value, sizeof(T)); }
int main() {
  float host[8] = {};
  upload(g_scratch, host);
  Holder* holder;
  (void)hipMallocManaged(&holder, sizeof(Holder));
  holder->p = host;
  repoint<<<1, 1>>>(holder);
  use<<<1, 1>>>(holder);
}
