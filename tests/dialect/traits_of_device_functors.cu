#include <type_traits>
struct Twice { __device__ int operator()(int x) const { return 2 * x; } };
static_assert(std::is_invocable_v<Twice, int>);
template <class F> __global__ void apply(F f, std::invoke_result_t<F, int>* out) { *out = f(1); }
template <class F> auto launch(F f, int* out) -> decltype(f(1), void()) { apply<<<1, 1>>>(f, out); }
void start(int* out) { launch(Twice(), out); }
