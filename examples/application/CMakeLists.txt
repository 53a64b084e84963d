# An application's CMake project:  cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(app C CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(RELCP REQUIRED IMPORTED_TARGET relcp)

add_executable(app app.c)
add_executable(app_cxx app_cxx.cpp)
target_link_libraries(app PkgConfig::RELCP)
target_link_libraries(app_cxx PkgConfig::RELCP)
