multiramp_unit_test(AArch64Test MLIR EmulatedTest.cpp
  LINK MultiRampCases MultiRampJIT)
target_compile_definitions(AArch64Test PRIVATE
  CLANG="${LLVM_TOOLS_BINARY_DIR}/clang"
  DRIVER_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
  OUTPUT_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
