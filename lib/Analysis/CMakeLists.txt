multiramp_library(MultiRampAnalysis MLIR
  Buffers.cpp
  IndexAnalysis.cpp
  IndexVariables.cpp
  LINK MultiRampIR MultiRampRamp)
