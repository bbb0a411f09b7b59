// The direction reaches the copy through a wrapper.
#include <hip/hip_runtime.h>
#include <vector>
template <class T> void copy(T* to, const T* from, int n, hipMemcpyKind kind) { (void)hipMemcpyAsync(to, from, n * sizeof(T), kind, nullptr); }
void download(std::vector<float>& values) {
  float* device;
  (void)hipMalloc(&device, 32);
  copy(device, values.data(), 8, hipMemcpyDeviceToHost); // BUG wrong-memory-api
}
