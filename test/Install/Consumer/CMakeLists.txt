# A user's project. It finds an installed MultiRamp, or with MULTIRAMP_URL or
# FETCHCONTENT_SOURCE_DIR_MULTIRAMP fetches one.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)

if(MULTIRAMP_URL OR FETCHCONTENT_SOURCE_DIR_MULTIRAMP)
  include(FetchContent)
  FetchContent_Declare(MultiRamp GIT_REPOSITORY "${MULTIRAMP_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(MultiRamp)
else()
  find_package(MultiRamp 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(uses-runtime UsesRuntime.cpp)
target_link_libraries(uses-runtime PRIVATE MultiRamp::Runtime)

if(TARGET MultiRamp::JIT)
  add_executable(uses-jit UsesJIT.cpp)
  target_link_libraries(uses-jit PRIVATE MultiRamp::JIT)

  add_executable(uses-passes UsesPasses.cpp)
  target_link_libraries(uses-passes PRIVATE MultiRamp::Passes MultiRamp::JIT)

  add_executable(uses-c UsesC.cpp)
  target_link_libraries(uses-c PRIVATE MultiRamp::C)

  add_custom_command(OUTPUT saxpy.mra
    COMMAND MultiRamp::ir-compile ${PROJECT_SOURCE_DIR}/saxpy.mlir
      --target=vulkan --emit=artifact -o saxpy.mra
    DEPENDS saxpy.mlir
    VERBATIM)
  add_custom_target(artifact ALL DEPENDS saxpy.mra)
endif()
