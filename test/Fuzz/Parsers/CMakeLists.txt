# libFuzzer targets, which `tools/dev fuzz` builds and runs. They are no part of
# the default build, and use their own instrumented copy of the sources below.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()

set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
file(GLOB instrumented RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/lib/Frontend/NestingScan.cpp
  ${PROJECT_SOURCE_DIR}/lib/Runtime/Artifact/*.cpp
  ${PROJECT_SOURCE_DIR}/lib/Runtime/Common/*.cpp
  ${PROJECT_SOURCE_DIR}/lib/Runtime/HostProgram/*.cpp
  ${PROJECT_SOURCE_DIR}/lib/Support/*.cpp
  ${PROJECT_SOURCE_DIR}/tools/Harness/Array.cpp
  ${PROJECT_SOURCE_DIR}/tools/Harness/Inputs.cpp
  ${PROJECT_SOURCE_DIR}/tools/Harness/Npy.cpp)
multiramp_library(MultiRampInstrumented ${instrumented}
  LINK MultiRampRuntime MultiRampUpstream)
target_compile_options(MultiRampInstrumented PUBLIC
  ${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
target_link_options(MultiRampInstrumented PUBLIC
  ${sanitizers} -fsanitize=fuzzer LINKER:--as-needed)
set_target_properties(MultiRampInstrumented PROPERTIES
  EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)

add_custom_target(parser-fuzzers)
function(multiramp_fuzzer name)
  multiramp_executable(fuzz-${name} ${ARGN} LINK MultiRampInstrumented)
  set_target_properties(fuzz-${name} PROPERTIES EXCLUDE_FROM_ALL ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_dependencies(parser-fuzzers fuzz-${name})
endfunction()

multiramp_fuzzer(artifact Artifact.cpp Mock.cpp)
multiramp_fuzzer(host-program HostProgram.cpp Mock.cpp)
multiramp_fuzzer(nesting Nesting.cpp)
multiramp_fuzzer(npy Npy.cpp)
multiramp_fuzzer(words Words.cpp)
