multiramp_library(MultiRampRunCases RunCases.cpp LINK MultiRampArrays)
multiramp_library(MultiRampCases Cases.cpp
  LINK MultiRampHarness MultiRampRunCases)
target_compile_definitions(MultiRampCases PRIVATE
  KERNELS_FOLDER="${PROJECT_SOURCE_DIR}/test/Kernels")

multiramp_unit_test(EndToEndTest KernelsTest.cpp
  LINK MultiRampCases MultiRampJIT)
