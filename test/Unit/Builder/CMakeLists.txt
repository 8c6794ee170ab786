multiramp_unit_test(BuilderTest
  AssignmentsTest.cpp
  ExitsTest.cpp
  FunctionsTest.cpp
  LanesTest.cpp
  MisuseTest.cpp
  NumbersTest.cpp
  OpsTest.cpp
  ProgramsTest.cpp
  RandomProgramsTest.cpp
  SignsTest.cpp
  ViewsTest.cpp
  LINK MultiRampJIT)
set_source_files_properties(LanesTest.cpp PROPERTIES
  COMPILE_DEFINITIONS KERNELS_FOLDER="${PROJECT_SOURCE_DIR}/test/Kernels")
# These only record programs, so optimizing them only costs time.
target_compile_options(BuilderTest PRIVATE -O0)
# The precompiled header fits only optimized code.
set_target_properties(BuilderTest PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
multiramp_validate_vulkan(BuilderTest)
add_test(NAME BuilderSimulated COMMAND ${PROJECT_BINARY_DIR}/bin/gpu-sim
  $<TARGET_FILE:BuilderTest> --gtest_brief=1 --gtest_filter=*/cuda:*/hip)

# Building these is the test. The precompiled header would hide an order.
foreach(order BUILDER_FIRST BUILDER_LAST)
  multiramp_library(HeadersTest_${order} HeadersTest.cpp
    LINK MultiRampUpstream MultiRampPasses)
  target_compile_definitions(HeadersTest_${order} PRIVATE ${order})
endforeach()
