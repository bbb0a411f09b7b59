template <class Index> __device__ unsigned flat(Index index) { return index.x + index.y; }
__global__ void copy_indexes(unsigned* out) {
  auto size = blockDim;
  *out = flat(threadIdx) + size.x;
}
