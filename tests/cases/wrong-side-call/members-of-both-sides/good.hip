// Nothing constructs it, and traits keep Clang's answer.
#include <hip/hip_runtime.h>
#include <vector>
#include <type_traits>
struct OnDevice { __device__ OnDevice() {} };
struct Both { std::vector<int> values; OnDevice part; };
static_assert(!std::is_default_constructible<Both>::value, "");
int count(const Both& both) { return both.values.size(); }
