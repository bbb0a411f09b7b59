__global__ void parent(float* values) { cudaMemsetAsync(values, 0, 256); }
