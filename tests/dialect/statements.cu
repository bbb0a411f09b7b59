template <int Count> __global__ void unrolled(int* out, void* bytes) {
#pragma unroll
  int sum = 0;
#pragma unroll Count - 1
  for (int i = 0; i < *out; ++i) sum += i;
  switch (sum) {
  case 0:
    int first = *(char*)(bytes + 1);
    *out = first;
    break;
  case 1: bytes += 2;
  }
}
void launch(int n, int* out) {
  int zeros[n] = {0};
  unrolled<0><<<1, 1 + zeros[0]>>>(out, out);
}
