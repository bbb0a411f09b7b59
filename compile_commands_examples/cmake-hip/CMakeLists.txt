cmake_minimum_required(VERSION 3.21)
set(CMAKE_HIP_ARCHITECTURES gfx90a gfx1100 CACHE STRING "GPUs to build for")
project(saxpy LANGUAGES CXX HIP)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_HIP_STANDARD 17)

add_executable(saxpy src/main.cpp src/saxpy.hip)
target_include_directories(saxpy PRIVATE include)
target_compile_definitions(saxpy PRIVATE BLOCK_SIZE=256)
