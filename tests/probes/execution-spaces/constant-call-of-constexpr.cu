// A constant call of a constexpr host function still needs --expt-relaxed-constexpr
#include <limits>
__global__ void k(float* p) { *p = std::numeric_limits<float>::max(); }
