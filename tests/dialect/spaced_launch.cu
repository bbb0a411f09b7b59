template <class T> __global__ void fill(T* out) { *out = 1; }
void launch(int* out) {
  fill << <1, 1 >> > (out);
  fill<int><<<1, 1>> >(out);
}
