constexpr double operator""_real(long double value) { return double(value); }
void clear(double* out);
__host__ __device__ double half_of(double x) { return 0.5_real * x; }
double quarter() { return 0.25_real; }
