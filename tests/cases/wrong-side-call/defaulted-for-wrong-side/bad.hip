// The defaulted constructor is the host's, and its base's is not.
#include <hip/hip_runtime.h>
struct Base { __device__ Base() {} };
struct Derived : Base { __host__ Derived() = default; };  // BUG wrong-side-call
void make() { Derived derived; }
