multiramp_library(MultiRampAnalysis MLIR
  AccumulationPlan.cpp
  Buffers.cpp
  IndexAnalysis.cpp
  IndexVariables.cpp
  LINK MultiRampIR MultiRampRamp)
