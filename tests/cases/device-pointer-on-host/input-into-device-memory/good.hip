// Printing a pointer's value does not follow it.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <iostream>
void show() {
  int *values, count;
  (void)hipMalloc(&values, 8);
  std::cout << values << '\n';
  printf("%p", (void*)values);
  (void)scanf("%d", &count);
}
