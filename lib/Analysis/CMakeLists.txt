multiramp_library(MultiRampAnalysis MLIR
  AccessPair.cpp
  AccumulationPlan.cpp
  Buffers.cpp
  Dependence.cpp
  IndexAnalysis.cpp
  IndexVariables.cpp
  IntegerSystem.cpp
  MemoryAccess.cpp
  Reach.cpp
  RuntimeTest.cpp
  Speculation.cpp
  LINK MultiRampIR MultiRampRamp)
