#include <hip/hip_runtime.h>

static void (*hook)(float*);
void pin(float* values) { (void)hipHostRegister(values, 256, hipHostRegisterDefault); }
void clear(float* values) { values[0] = 0; }
void set_up() { hook = pin; }
void announce(float* values) { hook(values); }
