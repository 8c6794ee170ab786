multiramp_library(MultiRampBundle Bundle.cpp
  LINK MultiRampRunCases GTest::gtest)
multiramp_executable(pack-bundle Pack.cpp LINK
  MultiRampBundle MultiRampCases MultiRampCommandLine MultiRampConformanceKernels)
multiramp_executable(check-bundle Check.cpp Measure.cpp
  LINK MultiRampBundle MultiRampConformance)
set_target_properties(pack-bundle check-bundle PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

# The simulated chip is newer than the bundle's PTX. The simulator runs the IR
# that the compiler dumps.
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
add_test(NAME AssembleBundle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble
  ${PROJECT_BINARY_DIR} ${bundle} sm_75)
add_test(NAME RunBundle
  COMMAND ${PROJECT_BINARY_DIR}/bin/gpu-sim ${bundle}/run --small cuda)
set_tests_properties(AssembleBundle PROPERTIES FIXTURES_SETUP Bundle)
set_tests_properties(RunBundle PROPERTIES FIXTURES_REQUIRED Bundle)
set_tests_properties(AssembleBundle RunBundle PROPERTIES
  ENVIRONMENT MULTIRAMP_DUMP_DIR=${bundle}/dump)
