#include <hip/hip_runtime.h>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

struct Solver {
  float *values = new float[64], *other = new float[64];
  void pin();
  void step() { scale<<<1, 64>>>(values); } // BUG host-pointer-on-device
};

void Solver::pin() { hipHostRegister(other, 256, hipHostRegisterDefault); }

void run() {
  Solver solver;
  solver.pin();
  solver.step();
}
