#include <hip/hip_runtime.h>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

struct Pinner {
  virtual void pin(float* values) = 0;
};
struct Real : Pinner {
  void pin(float* values) override { hipHostRegister(values, 256, hipHostRegisterDefault); }
};

void run(Pinner& pinner) {
  std::vector<float> values(64), other(64);
  pinner.pin(other.data());
  scale<<<1, 64>>>(values.data()); // BUG host-pointer-on-device
}
