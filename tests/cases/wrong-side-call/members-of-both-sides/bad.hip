// The implicit constructor needs a host function and a device one.
#include <hip/hip_runtime.h>
#include <vector>
struct OnDevice { __device__ OnDevice() {} };
struct Both {  // BUG wrong-side-call
  std::vector<int> values;
  OnDevice part;
};
int count() { return Both().values.size(); }
