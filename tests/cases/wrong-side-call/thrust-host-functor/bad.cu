// Thrust's kernel calls an operator that only the host has.
#include <cuda_runtime.h>
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
struct Print { void operator()(int) const {} }; // BUG wrong-side-call
void show(thrust::device_vector<int>& values) { thrust::for_each(values.begin(), values.end(), Print{}); }
