// The device's printf reads the string.
#include <hip/hip_runtime.h>
#include <string>
#include <cstdio>
__global__ void greet(const char* name) { printf("%d %s\n", 1, name); }
void launch(const std::string& name) { greet<<<1, 1>>>(name.c_str()); } // BUG host-pointer-on-device
