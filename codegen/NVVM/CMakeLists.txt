multiramp_library(MultiRampNVVM MLIR NVVMBackend.cpp
  LINK MultiRampCodegenGPULLVM)
