#include <hip/hip_runtime.h>
#include <algorithm>
#include <pthread.h>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

static void* pin(void* memory) {
  hipHostRegister(memory, 256, hipHostRegisterDefault);
  return nullptr;
}

void for_each() {
  float *values = new float[64], *other = new float[64];
  std::vector<float*> buffers;
  buffers.push_back(values);
  std::for_each(buffers.begin(), buffers.end(), [](float* buffer) { pin(buffer); });
  scale<<<1, 64>>>(values);
}

void on_a_thread() {
  float *values = new float[64], *other = new float[64];
  pthread_t thread;
  pthread_create(&thread, nullptr, pin, values);
  pthread_join(thread, nullptr);
  scale<<<1, 64>>>(values);
}
