#include <cstdio>

#include "saxpy.hpp"

int main() {
  std::vector<float> x(1000, 1.0f), y(1000, 2.0f);
  if (!saxpy(3.0f, x, y)) return 1;
  std::printf("%g\n", y.front());
}
