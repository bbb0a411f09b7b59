// Clang generates the operator for the host too, and it works there.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
struct Square { float value; __host__ __device__ Square(__half x) : value([&] { return float(x * x); }()) {} };
float square(float x) { return Square(__half(x)).value; }
