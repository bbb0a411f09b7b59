// The launch fails because of the spelling, and that is the one finding.
#include <hip/hip_runtime.h>
__attribute__((amdgpu_kernel)) void clear(float* p) { *p = 0; } // BUG kernel-attribute
void launch(float* p) { clear<<<1, 1>>>(p); }
