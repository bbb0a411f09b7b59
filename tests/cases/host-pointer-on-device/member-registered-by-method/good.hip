#include <hip/hip_runtime.h>
#include <vector>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

struct Solver {
  float *values = new float[64], *other = new float[64];
  void pin();
  void step() { scale<<<1, 64>>>(values); }
};

void Solver::pin() { hipHostRegister(values, 256, hipHostRegisterDefault); }

void run() {
  Solver solver;
  solver.pin();
  solver.step();
}
