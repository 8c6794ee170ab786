multiramp_library(MultiRampCodegenCommon MLIR
  ArgumentLayout.cpp
  Constants.cpp
  Diagnostics.cpp
  Entry.cpp
  NestingScan.cpp
  Parse.cpp
  Program.cpp
  RunPasses.cpp
  Signature.cpp
  Target.cpp
  Validate.cpp
  LINK MultiRampIR MultiRampArtifact MultiRampRequestLanes)

# What the targets that go through LLVM IR share.
multiramp_library(MultiRampCodegenLLVM MLIR
  ArgumentBlock.cpp
  AtomicsToLLVM.cpp
  ExpandOps.cpp
  LowerToLLVM.cpp
  MachineCode.cpp
  VectorAccessesToLLVM.cpp
  LINK MultiRampCodegenCommon)
