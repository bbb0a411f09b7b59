// A host pointer is copied into a constant variable, and the kernel follows it.
#include <hip/hip_runtime.h>
struct Tables { const float* weights; int n; };
__constant__ Tables g_tables;
__global__ void weigh(float* p) { *p *= g_tables.weights[0]; } // BUG host-pointer-on-device
void launch(float* p) {
  static const float weights[] = {1, 2};
  Tables tables{weights, 2};
  (void)hipMemcpyToSymbol(HIP_SYMBOL(g_tables), &tables, sizeof tables);
  weigh<<<1, 1>>>(p);
}
