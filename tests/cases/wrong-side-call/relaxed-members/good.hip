// The relaxation covers methods, templates, operators, constructors and overload sets.
#include <hip/hip_runtime.h>
struct Table {
  Table(int);
  double at(int) const;
  long operator[](int) const;
  template <class T> T as() const;
};
short pick(int);
__device__ char pick(long);
template <class T> T identity(T);
template <class T> __device__ int widths(const Table& table, T x) {
  static_assert(sizeof(table.at(x)) == sizeof(double) && sizeof(table[0]) == sizeof(long));
  static_assert(sizeof(identity(x)) == sizeof(T) && sizeof(table.as<short>()) == 2);
  static_assert(sizeof(pick(0)) == 1, "the same side wins, even with a worse conversion");
  decltype(Table(1))* none = nullptr;
  return noexcept(table.at(0)) + (none != nullptr);
}
__global__ void kernel(const Table* table, int* out) { *out = widths(*table, 1); }
