multiramp_library(MultiRampCodegenCPU MLIR
  CPUCompiler.cpp
  Emitter.cpp
  Features.cpp
  Header.cpp
  Lower/Allocations.cpp
  Lower/Kernels.cpp
  Lower/Lower.cpp
  RowBases.cpp
  SplitBlocks.cpp
  Wrap/Divisions.cpp
  Wrap/Dot.cpp
  Wrap/Exits.cpp
  Wrap/Extrema.cpp
  Wrap/LoadFences.cpp
  Wrap/LoopExits.cpp
  Wrap/Masks.cpp
  Wrap/NarrowFloats.cpp
  Wrap/NeonShuffles.cpp
  Wrap/Shifts.cpp
  Wrap/Support.cpp
  Wrap/Wrap.cpp
  LINK MultiRampCodegenLLVM MultiRampPasses)
