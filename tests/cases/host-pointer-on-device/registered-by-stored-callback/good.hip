// No call path joins the functions that set a hook to those that call it.
#include <hip/hip_runtime.h>
#include <functional>
#include <map>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

void pin(float* values) { (void)hipHostRegister(values, 256, hipHostRegisterDefault); }
void clear(float* values) { values[0] = 0; }

struct Pinner {
  void operator()(float* values) const { pin(values); }
};

struct Pool {
  void (*on_new)(float*);
  void (*on_reuse)(float*);
  void set_hooks(void (*for_new)(float*), void (*for_reuse)(float*)) { on_new = for_new, on_reuse = for_reuse; }
  void run();
};
void set_up(Pool& pool) { pool.set_hooks(pin, clear); }
void Pool::run() {
  float values[64];
  on_new(values);
  scale<<<1, 64>>>(values);
}

std::vector<std::function<void(float*)>> listeners;
std::map<int, std::function<void(float*)>> by_device;
void (*converted)(float*) = [](float* values) { pin(values); };
void listen() {
  listeners.push_back([](float* values) { pin(values); });
  by_device[0] = Pinner();
}
void through_vector() {
  float values[64];
  for (auto& listener : listeners) listener(values);
  scale<<<1, 64>>>(values);
}
void through_map() {
  float values[64];
  for (auto& entry : by_device) entry.second(values);
  scale<<<1, 64>>>(values);
}
void through_conversion() {
  float values[64];
  converted(values);
  scale<<<1, 64>>>(values);
}

void with_hook(const std::function<void(float*)>& hook) {
  float values[64];
  hook(values);
  scale<<<1, 64>>>(values);
}
struct Locker {
  void lock(float* values) { pin(values); }
};
void bound(Locker& locker) { with_hook(std::bind(&Locker::lock, &locker, std::placeholders::_1)); }
void through_member(Locker& locker, void (Locker::*method)(float*)) {
  float values[64];
  (locker.*method)(values);
  scale<<<1, 64>>>(values);
}
void by_member(Locker& locker) { through_member(locker, &Locker::lock); }

static float table[64];
static float* heap = new float[64];
std::vector<float*> to_pin;
void enlist() { to_pin.push_back(table), to_pin.push_back(heap); }
void pin_enlisted() {
  for (float* each : to_pin) pin(each);
}
void use_globals() {
  scale<<<1, 64>>>(table);
  scale<<<1, 64>>>(heap);
}

static float listed[64];
float* const all_listed[] = {listed};
void pin_listed() {
  for (float* each : all_listed) pin(each);
}
void use_listed() { scale<<<1, 64>>>(listed); }

struct Span {
  float* values;
  int count;
};
struct Sink {
  virtual void take(Span) = 0;
};
struct Relay : Sink {
  std::function<void(float*)> next = pin;
  void take(Span span) override { next(span.values); }
};
Sink* make_sink() { return new Relay; }
void through_two_calls(Sink& sink) {
  float values[64];
  sink.take({values, 64});
  scale<<<1, 64>>>(values);
}
