find_package(LLD REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/lld)

multiramp_library(MultiRampAMDGPU MLIR AMDGPUBackend.cpp LinkCodeObject.cpp
  LINK MultiRampCodegenGPULLVM lldELF)
