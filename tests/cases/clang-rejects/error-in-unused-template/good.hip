// Older compilers accept it, as long as nothing calls the method.
#include <hip/hip_runtime.h>
template <class T> struct Cell { T value; void reset() { this->clear(); } };
__global__ void use(Cell<int> cell, int* out) { *out = cell.value; }
