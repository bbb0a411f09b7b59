// The helper does not return for a tensor of the device.
#include <hip/hip_runtime.h>
struct Tensor { float* values; bool on_device; };
void require_host(const Tensor& tensor) { if (tensor.on_device) throw 1; }
float first(const Tensor& tensor) { require_host(tensor); return tensor.values[0]; }
float attempt() {
  Tensor tensor{nullptr, true};
  (void)hipMalloc(&tensor.values, 4);
  try { return first(tensor); } catch (int) { return 0; }
}
