find_package(LLD REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/lld)

multiramp_library(MultiRampAMDGPU MLIR
  AMDGPUBackend.cpp
  CoarseAtomics.cpp
  LinkCodeObject.cpp
  MatrixOps.cpp
  NamedPipe.cpp
  Workarounds.cpp
  LINK MultiRampCodegenGPULLVM lldELF)
