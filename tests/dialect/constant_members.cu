#define UNROLL #pragma unroll
struct Cursor { __host__ __device__ Cursor() {} };
template <class T> struct Table {
  static constexpr bool has_payload = sizeof(T) > 4;
  __device__ constexpr int width() const {
    Cursor cursor;
    if constexpr (this->has_payload) return 2;
    return 1;
  }
};
__global__ void measure(Table<int> table, int* out) {
#ifdef __CUDA_ARCH__
  UNROLL
#endif
  for (int i = 0; i < 2; ++i) out[i] = table.width();
}
