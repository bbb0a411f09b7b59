// The helper lets this one pass.
#include <hip/hip_runtime.h>
struct Tensor { float* values; int size; };
void require_elements(const Tensor& tensor) { if (tensor.size == 0) throw 1; }
float first(const Tensor& tensor) { require_elements(tensor); return tensor.values[0]; }
float attempt() {
  Tensor tensor{nullptr, 1};
  (void)hipMalloc(&tensor.values, 4);
  return first(tensor);  // BUG device-pointer-on-host
}
