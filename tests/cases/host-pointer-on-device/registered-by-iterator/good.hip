#include <hip/hip_runtime.h>
#include <list>
#include <map>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

void by_map() {
  float *values = new float[64], *other = new float[64];
  std::map<int, float*> buffers;
  buffers[0] = values;
  for (auto& [id, buffer] : buffers) hipHostRegister(buffer, 256, hipHostRegisterDefault);
  scale<<<1, 64>>>(values);
}

void by_list() {
  float *values = new float[64], *other = new float[64];
  std::list<float*> buffers;
  buffers.push_back(values);
  for (float* buffer : buffers) hipHostRegister(buffer, 256, hipHostRegisterDefault);
  scale<<<1, 64>>>(values);
}
