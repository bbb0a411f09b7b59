// Included before every CUDA unit that has no SDK, as nvcc includes the runtime.
#pragma once
#pragma clang system_header

#include <cuda_runtime.h>
