find_package(GTest REQUIRED)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # It sees the `else` inside an assertion of GoogleTest that follows an `if`.
  add_compile_options(-Wno-dangling-else)
endif()

# No test touches the user's cache. CTest reads this file before it runs any.
set(MULTIRAMP_TEST_CACHE ${CMAKE_CURRENT_BINARY_DIR}/cache)
file(CONFIGURE OUTPUT Environment.cmake CONTENT
  "set(ENV{MULTIRAMP_CACHE_DIR} [[${MULTIRAMP_TEST_CACHE}]])\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
  ${CMAKE_CURRENT_BINARY_DIR}/Environment.cmake)
add_library(MultiRampPrivateCache OBJECT PrivateCache.cpp)
target_compile_definitions(MultiRampPrivateCache PRIVATE
  MULTIRAMP_TEST_CACHE="${MULTIRAMP_TEST_CACHE}")

include(Toolkits.cmake)
add_library(MultiRampExpectedSkips OBJECT ExpectedSkips.cpp)
target_link_libraries(MultiRampExpectedSkips PRIVATE MultiRampToolkits GTest::gtest)

multiramp_precompiled_header(MultiRampTestPrecompiled
  <filesystem> <gmock/gmock.h> <random> <span> <thread>
  LINK GTest::gmock)
multiramp_precompiled_header(MultiRampMLIRTestPrecompiled ${MULTIRAMP_MLIR_HEADERS}
  <gmock/gmock.h>
  LINK GTest::gmock MultiRampUpstream)

# multiramp_unit_test(NAME [MLIR] SOURCES... [LINK libraries...])
function(multiramp_unit_test name)
  set(header MultiRampTestPrecompiled)
  if(MLIR IN_LIST ARGN)
    set(header MultiRampMLIRTestPrecompiled)
  endif()
  multiramp_executable(${name} ${ARGN} PRECOMPILED ${header})
  target_link_libraries(${name} PRIVATE
    GTest::gmock GTest::gtest_main MultiRampExpectedSkips MultiRampPrivateCache)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

# The layer leaks, and LeakSanitizer cannot always tell its allocations from ours.
if(NOT MULTIRAMP_SANITIZER)
  set(MULTIRAMP_VULKAN_VALIDATION
    VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
endif()

# multiramp_validate_vulkan(TEST [VARIABLE=VALUE...])
#
# Runs a test under the validation layer. The layer only prints, so the test
# fails on what it says.
function(multiramp_validate_vulkan name)
  set(environment ${MULTIRAMP_VULKAN_VALIDATION} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}"
    FAIL_REGULAR_EXPRESSION "Validation Error|VUID-|SYNC-HAZARD")
endfunction()

function(multiramp_has_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy"
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(MULTIRAMP_PYTHON python3 HINTS /usr/bin
  VALIDATOR multiramp_has_numpy REQUIRED)

add_subdirectory(lit)
add_subdirectory(Simulator)
add_subdirectory(Unit)
add_subdirectory(Fuzz)
add_subdirectory(Conformance)
add_subdirectory(Bundle)
add_subdirectory(Docs)
add_subdirectory(Layers)
add_subdirectory(Lint)
add_subdirectory(Install)
if(MULTIRAMP_BUILD_PYTHON)
  add_subdirectory(Python)
endif()
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)
