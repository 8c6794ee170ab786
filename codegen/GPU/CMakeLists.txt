multiramp_library(MultiRampCodegenGPU MLIR
  Alignment.cpp
  Checks/CheckReporter.cpp
  Checks/Collectives.cpp
  Checks/LaunchOrder.cpp
  Checks/LowerChecks.cpp
  Divisions.cpp
  EstimateWork.cpp
  GPUCompiler.cpp
  HostArithmetic.cpp
  HostProgram.cpp
  HostValues.cpp
  Kernels.cpp
  MatrixUnits.cpp
  WorkFormula.cpp
  LINK MultiRampCodegenCommon MultiRampPasses)

# What NVVM and AMDGPU share besides.
multiramp_library(MultiRampCodegenGPULLVM MLIR
  GroupOps.cpp
  LLVMBackend.cpp
  LINK MultiRampCodegenGPU MultiRampCodegenLLVM)
