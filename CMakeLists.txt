cmake_minimum_required(VERSION 3.25)

# The Clang that comes with LLVM 22 compiles MLIR's headers fastest, and
# clang-tidy can reuse its precompiled header.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(MULTIRAMP_CLANG clang-22)
  find_program(MULTIRAMP_CLANGXX clang++-22)
  if(MULTIRAMP_CLANG AND MULTIRAMP_CLANGXX)
    set(CMAKE_C_COMPILER ${MULTIRAMP_CLANG})
    set(CMAKE_CXX_COMPILER ${MULTIRAMP_CLANGXX})
  endif()
endif()

project(MultiRamp VERSION 0.1.0 LANGUAGES C CXX)

option(MULTIRAMP_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MULTIRAMP_WERROR "Treat compiler warnings as errors" OFF)

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)

include(tools/cmake/BuildSettings.cmake)
include(tools/cmake/Targets.cmake)
include(tools/cmake/TableGen.cmake)

add_subdirectory(lib)
add_subdirectory(passes)
add_subdirectory(codegen)
add_subdirectory(tools)
if(MULTIRAMP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
