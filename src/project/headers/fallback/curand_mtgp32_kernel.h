// Clang's CUDA wrapper includes this header of cuRAND, which is a package of its own.
