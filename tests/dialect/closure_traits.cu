#include <type_traits>
template <class F, class = void> struct RunsOnHost : std::true_type {};
template <class F>
struct RunsOnHost<F, std::enable_if_t<__nv_is_extended_device_lambda_closure_type(F)>> : std::false_type {};
template <class F> __global__ void on_device(F f) { f(); }
template <class F> void run(F f) {
  if constexpr (RunsOnHost<F>::value)
    f();
  else
    on_device<<<1, 1>>>(f);
}
void both() {
  auto anywhere = [] __host__ __device__() {};
  auto typed = [] __device__() -> int { return 1; };
  static_assert(__nv_is_extended_host_device_lambda_closure_type(decltype(anywhere)));
  static_assert(__nv_is_extended_device_lambda_with_preserved_return_type(decltype(typed)));
  static_assert(!__nv_is_extended_device_lambda_closure_type(int));
  run([] __device__() { __syncthreads(); });
  run([] {});
}
