// Stands in for the header of the built-in variables when no SDK is installed.
#pragma once

#include <cuda_runtime.h>
