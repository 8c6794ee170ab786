multiramp_library(MultiRampCodegenCPU MLIR
  CodeGenerator.cpp
  CPUCompiler.cpp
  Features.cpp
  Header.cpp
  Lower/Allocations.cpp
  Lower/Kernels.cpp
  Lower/Lower.cpp
  Permute.cpp
  Rewrite/Divisions.cpp
  Rewrite/Extrema.cpp
  Rewrite/LoadFences.cpp
  Rewrite/LoopAddress.cpp
  Rewrite/LoopExits.cpp
  Rewrite/Masks.cpp
  Rewrite/NarrowFloats.cpp
  Rewrite/NeonShuffles.cpp
  Rewrite/Prefetches.cpp
  Rewrite/RowBases.cpp
  Rewrite/Shifts.cpp
  SplitBlocks.cpp
  Wrap/Dot.cpp
  Wrap/Exits.cpp
  Wrap/FloatMode.cpp
  Wrap/Lookup.cpp
  Wrap/Support.cpp
  Wrap/Wrap.cpp
  LINK MultiRampCodegenLLVM MultiRampPasses)
