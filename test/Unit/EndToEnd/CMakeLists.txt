multiramp_unit_test(EndToEndTest Cases.cpp KernelsTest.cpp
  LINK MultiRampHarness MultiRampJIT)
target_compile_definitions(EndToEndTest PRIVATE
  KERNELS_FOLDER="${PROJECT_SOURCE_DIR}/test/Kernels")
