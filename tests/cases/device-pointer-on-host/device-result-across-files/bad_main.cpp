// Plain C++ reads what the HIP file allocated.
float* make_buffer(int n);
int main() { return make_buffer(8)[0] > 0; } // BUG device-pointer-on-host
