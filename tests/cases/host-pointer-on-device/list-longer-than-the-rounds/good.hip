#include <hip/hip_runtime.h>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

struct Node {
  float* values;
  Node* next;
};

void upload(Node* node) {
  if (!node) return;
  hipMalloc(&node->values, 256);
  upload(node->next);
}

Node* last(Node* node) { return node->next ? last(node->next) : node; }

void uploaded() {
  float host[64];
  Node e{host, nullptr}, d{host, &e}, c{host, &d}, b{host, &c}, a{host, &b};
  upload(&a);
  scale<<<1, 64>>>(e.values);
}

void found(float* device) {
  float host[64];
  Node e{device, nullptr}, d{host, &e}, c{host, &d}, b{host, &c}, a{host, &b};
  Node* end = last(&a);
  scale<<<1, 64>>>(end->values);
}
