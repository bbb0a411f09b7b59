// The host reads its input straight into device memory.
#include <hip/hip_runtime.h>
#include <iostream>
void read_input() {
  int* values;
  (void)hipMalloc(&values, 8);
  std::cin >> values[0];  // BUG device-pointer-on-host
}
