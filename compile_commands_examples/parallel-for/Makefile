fill.o: fill.hip parallel_for.hpp
	hipcc -std=c++17 --offload-arch=gfx90a -c fill.hip -o fill.o
