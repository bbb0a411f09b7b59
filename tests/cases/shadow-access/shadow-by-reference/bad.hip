// The shadow is read through a reference parameter, and copied to as if it were device memory.
#include <hip/hip_runtime.h>
__device__ int g_count;
static int twice(const int& x) { return 2 * x; }
int main() {
  int zero = 0;
  (void)hipMemcpy(&g_count, &zero, sizeof zero, hipMemcpyHostToDevice); // BUG shadow-access
  return twice(g_count); // BUG shadow-access
}
