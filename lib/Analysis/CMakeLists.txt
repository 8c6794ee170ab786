multiramp_library(MultiRampAnalysis MLIR
  AccumulationPlan.cpp
  Buffers.cpp
  IndexAnalysis.cpp
  Dependence.cpp
  IndexVariables.cpp
  IntegerSystem.cpp
  MemoryAccess.cpp
  Reach.cpp
  RuntimeTest.cpp
  LINK MultiRampIR MultiRampRamp)
