cmake_minimum_required(VERSION 3.25)

# The Clang that comes with LLVM 22 compiles MLIR's headers fastest, and
# clang-tidy can reuse its precompiled header.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR
   AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(MULTIRAMP_CLANG clang-22)
  find_program(MULTIRAMP_CLANGXX clang++-22)
  if(MULTIRAMP_CLANG AND MULTIRAMP_CLANGXX)
    set(CMAKE_C_COMPILER ${MULTIRAMP_CLANG})
    set(CMAKE_CXX_COMPILER ${MULTIRAMP_CLANGXX})
  endif()
endif()

project(MultiRamp VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Nested vectorization and a JIT for DSLs, on CPUs and GPUs")

include(CMakeDependentOption)
option(MULTIRAMP_BUILD_COMPILER "Build more than the runtime, which needs LLVM" ON)
cmake_dependent_option(MULTIRAMP_BUILD_TESTS
  "Build the tests, the benchmark and the demo" ${PROJECT_IS_TOP_LEVEL}
  MULTIRAMP_BUILD_COMPILER OFF)
cmake_dependent_option(MULTIRAMP_BUILD_PYTHON
  "Build the Python package, for a Python that has nanobind and NumPy" OFF
  MULTIRAMP_BUILD_COMPILER OFF)
option(MULTIRAMP_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(MULTIRAMP_WERROR "Treat compiler warnings as errors" OFF)

# A project that fetches this one builds only what it uses.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT MULTIRAMP_INSTALL)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

if(MULTIRAMP_BUILD_COMPILER)
  find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
endif()
if(MULTIRAMP_BUILD_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
endif()

include(tools/cmake/BuildSettings.cmake)
include(tools/cmake/Sanitizers.cmake)
include(tools/cmake/Targets.cmake)
include(tools/cmake/SharedLibraries.cmake)

if(MULTIRAMP_BUILD_COMPILER)
  include(tools/cmake/Upstream.cmake)
  include(tools/cmake/TableGen.cmake)
  add_subdirectory(lib)
  add_subdirectory(passes)
  add_subdirectory(codegen)
  add_subdirectory(tools)
else()
  add_subdirectory(lib/Support)
  add_subdirectory(lib/Runtime)
endif()

include(tools/cmake/PublicTargets.cmake)
if(MULTIRAMP_INSTALL)
  include(tools/cmake/Install.cmake)
endif()
if(MULTIRAMP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
