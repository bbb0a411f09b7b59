// The library only stores, compares and prints the device pointer.
#include <hip/hip_runtime.h>
#include <vector>
#include <algorithm>
#include <cstdio>
#include <map>
int main() {
  float* p;
  (void)hipMalloc(&p, 32);
  std::vector<float*> copies(4, p);
  std::map<float*, int> sizes{{p, 32}};
  std::fill(copies.begin(), copies.end(), p + 1);
  printf("%p\n", static_cast<void*>(std::min(p, p + 1)));
  return sizes[p] == 0;
}
