template <class T> struct Convert {
  template <int Count> __device__ static T sum(const T* values) { return values[Count - 1]; }
};
template <class T> __global__ void total(T* values) { *values = Convert<T>::sum<4>(values); }
void launch(float* values) { total<<<1, 1>>>(values); }
template <class T> struct Holder {
  Convert<T> convert;
  __device__ T last(const T* values) { return this->convert.sum<2>(values); }
};
__global__ void second(Holder<float> holder, float* values) { *values = holder.last(values); }
