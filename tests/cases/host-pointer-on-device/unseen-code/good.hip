// Functions with no body may replace a pointer, pin it, or allocate anything.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
void migrate(float** p);
void pin(void* p, size_t bytes);
float* pool_allocate(int n);
void refresh();
struct Registry { void watch(float** slot); };
float* g_current;
void launch(Registry& registry) {
  float *a = new float[8], *b = new float[8], *c = nullptr;
  migrate(&a);
  pin(b, 32);
  registry.watch(&c);
  c = g_current = new float[8];
  refresh();
  touch<<<1, 8>>>(a);
  touch<<<1, 8>>>(b);
  touch<<<1, 8>>>(c);
  touch<<<1, 8>>>(g_current);
  touch<<<1, 8>>>(pool_allocate(8));
}
