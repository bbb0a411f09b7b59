// every mark
// Something registers in each way, but the memory never gets there.
#include <hip/hip_runtime.h>
#include <functional>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

void pin(float* values) { (void)hipHostRegister(values, 256, hipHostRegisterDefault); }
void clear(float* values) { values[0] = 0; }

struct Pool {
  void (*on_new)(float*);
  void (*on_reuse)(float*);
  void set_hooks(void (*for_new)(float*), void (*for_reuse)(float*)) { on_new = for_new, on_reuse = for_reuse; }
  void run();
};
void set_up(Pool& pool) { pool.set_hooks(pin, clear); }
void Pool::run() {
  float values[64];
  on_reuse(values);
  scale<<<1, 64>>>(values); // BUG host-pointer-on-device
}

std::vector<std::function<void(float*)>> listeners, fillers;
void listen() {
  listeners.push_back([](float* values) { pin(values); });
  fillers.push_back(clear);
}
void through_vector() {
  float values[64];
  for (auto& filler : fillers) filler(values);
  scale<<<1, 64>>>(values); // BUG host-pointer-on-device
}

static float table[64], other[64];
std::vector<float*> to_pin, to_log;
void enlist() { to_pin.push_back(other), to_log.push_back(table); }
void pin_enlisted() {
  for (float* each : to_pin) pin(each);
}
void use_global() {
  scale<<<1, 64>>>(table); // BUG host-pointer-on-device
}
