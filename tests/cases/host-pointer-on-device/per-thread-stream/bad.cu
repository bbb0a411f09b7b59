// The flag renames the runtime's calls.
// command: nvcc -std=c++17 --extended-lambda -arch=sm_80 --default-stream per-thread
#include <vector>
void download(float* h) {
  float* d; cudaMalloc(&d, 64);
  cudaMemcpy(h, d, 64, cudaMemcpyHostToDevice); // BUG
}
void clear() { float h[16]; cudaMemset(h, 0, 64); } // BUG
float first(cudaStream_t s) { float* d; cudaMallocAsync((void**)&d, 64, s); return d[0]; } // BUG
__global__ void k(float* p) { *p = 1; }
void launch() { float x, *p = &x; void* a[] = {&p}; cudaLaunchKernel((void*)k, 1, 1, a, 0, 0); } // BUG
