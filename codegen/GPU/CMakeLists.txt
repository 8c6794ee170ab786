multiramp_library(MultiRampCodegenGPU MLIR
  Alignment.cpp
  Divisions.cpp
  GPUCompiler.cpp
  HostArithmetic.cpp
  HostProgram.cpp
  HostValues.cpp
  Kernels.cpp
  LINK MultiRampCodegenCommon MultiRampPasses)
