// The device's printf only shows the address.
#include <hip/hip_runtime.h>
#include <string>
#include <cstdio>
__global__ void show(const char* name) { printf("%s %p 100%%s\n", "at", name); }
void launch(const std::string& name) { show<<<1, 1>>>(name.c_str()); }
