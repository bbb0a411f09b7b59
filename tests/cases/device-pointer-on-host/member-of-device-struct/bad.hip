// The host stores through a device pointer when it allocates a member in place.
#include <hip/hip_runtime.h>
struct List { float* items; };
int main() {
  List* list;
  (void)hipMalloc(&list, sizeof(List));
  (void)hipMalloc(&list->items, 32); // BUG device-pointer-on-host
}
