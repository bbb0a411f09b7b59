// every mark
#include <hip/hip_runtime.h>

float table[4];

struct View { float* data; size_t size; };
struct Owner { View on_host, on_device; };
void reserve(Owner& it) { it.on_host.data = table, (void)hipMalloc(&it.on_device.data, 16); }
float first(const Owner& it) { return it.on_host.data[0]; }
float last(const Owner& it) { return it.on_device.data[3]; } // BUG device-pointer-on-host

static float* scratch;
void start() { (void)hipMalloc(&scratch, 16); }
float peek() { return scratch[0]; } // BUG device-pointer-on-host
