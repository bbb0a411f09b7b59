#pragma once

#include <vector>

// Computes y = a * x + y on the GPU. Returns false if the runtime reports an error.
bool saxpy(float a, const std::vector<float> &x, std::vector<float> &y);
