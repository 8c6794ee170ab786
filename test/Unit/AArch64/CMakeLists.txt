multiramp_unit_test(AArch64Test MLIR CapabilitiesTest.cpp EmulatedTest.cpp Emulator.cpp
  LINK MultiRampCases MultiRampJIT)
target_compile_definitions(AArch64Test PRIVATE
  CLANG="${LLVM_TOOLS_BINARY_DIR}/clang"
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  OUTPUT_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
