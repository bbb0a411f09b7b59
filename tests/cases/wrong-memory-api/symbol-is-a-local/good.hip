// The symbol may be passed on by reference or as `const void*`.
#include <hip/hip_runtime.h>
__constant__ float weights[4];
template <class T> void set(const T& symbol, const float* values) { (void)hipMemcpyToSymbol(symbol, values, 16); }
void set_erased(const void* symbol, const float* values) { (void)hipMemcpyToSymbol(symbol, values, 16); }
void upload(const float* values) {
  set(weights, values);
  set_erased(weights, values);
}
