multiramp_library(MultiRampBundle Bundle.cpp
  LINK MultiRampRunCases GTest::gtest)
multiramp_executable(pack-bundle Pack.cpp LINK
  MultiRampBundle MultiRampCases MultiRampCommandLine MultiRampConformanceKernels)
multiramp_executable(check-bundle Check.cpp Measure.cpp
  LINK MultiRampBundle MultiRampConformance)
set_target_properties(pack-bundle check-bundle PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

add_test(NAME AssembleBundle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble
  ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/bundle vulkan)
add_test(NAME RunBundle
  COMMAND ${CMAKE_CURRENT_BINARY_DIR}/bundle/run --small vulkan)
set_tests_properties(AssembleBundle PROPERTIES FIXTURES_SETUP Bundle)
set_tests_properties(RunBundle PROPERTIES FIXTURES_REQUIRED Bundle)
