# With atomcxx:      cmake -B build -DCMAKE_CXX_COMPILER=atomcxx
# With stock Clang:  cmake -B build -DCMAKE_CXX_COMPILER=clang++-22
cmake_minimum_required(VERSION 3.21)
project(readings CXX)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Threads REQUIRED)
add_executable(readings main.cpp summary.cpp)
target_compile_features(readings PRIVATE cxx_std_20)
target_link_libraries(readings PRIVATE Threads::Threads)

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__ATOMCC__ "" COMPILER_IS_ATOMCC)
if(COMPILER_IS_ATOMCC)
  # This is -fatomic-lower=all, in the spelling that clangd and clang-tidy accept.
  target_compile_options(readings PRIVATE -fplugin-arg-atomcc-atomic-lower=all)
else()
  find_package(atomcc REQUIRED)
  atomcc_enable(readings LOWER all)
endif()
