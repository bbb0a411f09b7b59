// Managed and pinned memory fit any direction, and the kind may come from a variable.
#include <hip/hip_runtime.h>
static void copy(void* to, const void* from, hipMemcpyKind kind) { (void)hipMemcpy(to, from, 32, kind); }
int main(int argc, char**) {
  float *pinned, *managed, *device, host[8];
  (void)hipHostMalloc(&pinned, 32);
  (void)hipMallocManaged(&managed, 32);
  (void)hipMalloc(&device, 32);
  copy(managed, pinned, hipMemcpyDeviceToDevice);
  copy(host, device, hipMemcpyDefault);
  copy(device, host, hipMemcpyHostToDevice);
  bool up = argc > 1;
  copy(up ? device : host, up ? host : device, up ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost);
  (void)hipHostFree(pinned);
  (void)hipFree(managed);
}
