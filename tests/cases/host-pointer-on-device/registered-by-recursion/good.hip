#include <hip/hip_runtime.h>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

struct Node {
  float* values;
  Node* next;
};

void pin(Node* node) {
  if (!node) return;
  hipHostRegister(node->values, 256, hipHostRegisterDefault);
  pin(node->next);
}

void run() {
  float *values = new float[64], *other = new float[64];
  Node last{values, nullptr}, middle{new float[64], &last}, first{new float[64], &middle};
  pin(&first);
  scale<<<1, 64>>>(values);
}
