// nvcc only warns of a write to an element or a member of a constant variable
struct Pair { int first, second; };
__constant__ int table[4];
__constant__ Pair pair;
__global__ void store(int i) { table[i] = 1; pair.first += 1; }
