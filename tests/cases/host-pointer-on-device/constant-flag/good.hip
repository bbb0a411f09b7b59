// Constants rule the kernel out, through disjunctions, early returns and members.
#include <hip/hip_runtime.h>
__global__ void touch(float* p) { p[threadIdx.x] += 1; }
enum class Backend { Serial, Hip, Cuda };
void scale(float* p, Backend backend) { if (backend == Backend::Hip || backend == Backend::Cuda) touch<<<1, 8>>>(p); }
void shift(float* p, bool serial, bool small) { if (serial && small) return; touch<<<1, 8>>>(p); }
void repeat(float* p, int times) { if (times > 0) touch<<<1, 8>>>(p); }
struct Job { float* p; bool offload = false; void start() const { if (offload) touch<<<1, 8>>>(p); } };
int main() {
  float values[8] = {};
  scale(values, Backend::Serial);
  shift(values, true, true);
  repeat(values, 0);
  Job{values}.start();
}
