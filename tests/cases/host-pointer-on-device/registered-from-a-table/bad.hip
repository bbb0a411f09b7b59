#include <hip/hip_runtime.h>
#include <map>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

struct Table {
  struct Row {
    void* memory;
    size_t bytes;
  } rows[8];
  int count = 0;
  void add(void* memory) { rows[count++] = {memory, 256}; }
  void pin() {
    for (int i = 0; i < count; i++) hipHostRegister(rows[i].memory, rows[i].bytes, hipHostRegisterDefault);
  }
};

void by_method() {
  float values[64], other[64];
  Table table;
  table.add(other);
  table.pin();
  scale<<<1, 64>>>(values); // BUG host-pointer-on-device
}

void many_rows() {
  float a[64], b[64], c[64], d[64], e[64], f[64], g[64], h[64], values[64], other[64];
  float* all[] = {a, b, c, d, e, f, g, h, other};
  for (float* each : all) hipHostRegister(each, 256, hipHostRegisterDefault);
  scale<<<1, 64>>>(values); // BUG host-pointer-on-device
}

void by_key() {
  float *values = new float[64], *other = new float[64];
  std::map<float*, size_t> sizes;
  sizes[other] = 256;
  for (auto& [memory, bytes] : sizes) hipHostRegister(memory, bytes, hipHostRegisterDefault);
  scale<<<1, 64>>>(values); // BUG host-pointer-on-device
}
