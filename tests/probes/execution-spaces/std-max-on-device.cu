// std::max is a constexpr host function, although Clang annotates its own
#include <algorithm>
__global__ void k(int* p) { *p = std::max(*p, 1); }
