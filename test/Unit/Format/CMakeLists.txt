multiramp_unit_test(FormatTests FormatTest.cpp LINK MultiRampJIT)
target_compile_definitions(FormatTests PRIVATE
  MULTIRAMP_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
multiramp_validate_vulkan(FormatTests)
