// The pointer is released before the owner ends.
#include <hip/hip_runtime.h>
#include <memory>
int main() {
  float* p = nullptr;
  (void)hipMalloc(&p, 32);
  std::unique_ptr<float> owner(p);
  (void)hipFree(owner.release());
}
