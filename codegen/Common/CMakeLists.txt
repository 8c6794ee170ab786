multiramp_library(MultiRampCodegenCommon MLIR
  ArgumentLayout.cpp
  DescribeKernel.cpp
  ProfiledNests.cpp
  Program.cpp
  RunPasses.cpp
  LINK MultiRampFrontend MultiRampPasses)

# What the targets that go through LLVM IR share.
multiramp_library(MultiRampCodegenLLVM MLIR
  ArgumentPacker.cpp
  AtomicsToLLVM.cpp
  CodeGenPipeline.cpp
  ExpandOps.cpp
  LowerToLLVM.cpp
  MachineCode.cpp
  NarrowExtrema.cpp
  VectorAccessesToLLVM.cpp
  LINK MultiRampCodegenCommon)
