// Computing a member's address does not follow the pointer.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
struct List { int n; float items[8]; };
int main() {
  List* list;
  (void)hipMalloc(&list, sizeof(List));
  int n = 8;
  (void)hipMemcpy(&list->n, &n, sizeof n, hipMemcpyHostToDevice);
  float& first = list->items[0];
  touch<<<1, 8>>>(&first);
  touch<<<1, 8>>>(list->items);
  return sizeof(*list) == 0;
}
