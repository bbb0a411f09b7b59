#include <thrust/complex.h>
THRUST_NAMESPACE_BEGIN
template <> __host__ __device__ inline complex<int> sqrt<int>(const complex<int>& z) { return z; }
THRUST_NAMESPACE_END
