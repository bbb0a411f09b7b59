squares: squares.o
	nvcc squares.o -o squares

squares.o: src/squares.cu include/tabulate.cuh flags.rsp
	nvcc --options-file flags.rsp -Xcompiler=-Wall,-fPIC -c src/squares.cu -o squares.o
