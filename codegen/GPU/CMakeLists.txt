multiramp_library(MultiRampCodegenGPU MLIR
  Alignment.cpp
  GPUCompiler.cpp
  HostArithmetic.cpp
  HostProgram.cpp
  HostValues.cpp
  Kernels.cpp
  LINK MultiRampCodegenCommon MultiRampPasses)
