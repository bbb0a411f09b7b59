// The captured references refer to managed and device memory.
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
int main() {
  float *managed, *device;
  (void)hipMallocManaged(&managed, 4);
  (void)hipMalloc(&device, 4);
  auto launch = [](float& total, float& step) { run<<<1, 1>>>([&total, &step] { total += step; }); };
  launch(*managed, *device);
}
