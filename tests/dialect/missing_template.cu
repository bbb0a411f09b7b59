template <class T> struct Convert {
  template <int Count> __device__ static T sum(const T* values) { return values[Count - 1]; }
};
template <class T> __global__ void total(T* values) { *values = Convert<T>::sum<4>(values); }
void launch(float* values) { total<<<1, 1>>>(values); }
