// A pointer to bytes is printed as a string, however many callers pass one.
#include <hip/hip_runtime.h>
#include <iostream>
template <class T> void log_address(const T* p) { std::cerr << p; }  // BUG device-pointer-on-host
void allocate() {
  unsigned char *first, *second;
  (void)hipMalloc(&first, 8);
  (void)hipMalloc(&second, 8);
  log_address(first);
  log_address(second);
}
