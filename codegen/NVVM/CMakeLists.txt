multiramp_library(MultiRampNVVM MLIR MatrixOps.cpp NVVMBackend.cpp
  LINK MultiRampCodegenGPULLVM)
