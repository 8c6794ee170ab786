multiramp_library(MultiRampAnalysis MLIR
  AccessPair.cpp
  AccumulationPlan.cpp
  Allocations.cpp
  Band.cpp
  Buffers.cpp
  Dependence.cpp
  IndexAnalysis.cpp
  IndexVariables.cpp
  IntegerSystem.cpp
  MemRefExtent.cpp
  MemoryAccess.cpp
  Nest.cpp
  Recurrence.cpp
  Reduction.cpp
  RuntimeTest.cpp
  Scan.cpp
  Search.cpp
  Selection.cpp
  Speculation.cpp
  Stride.cpp
  TouchedElements.cpp
  Update.cpp
  Variation.cpp
  LINK MultiRampIR MultiRampRamp)
