multiramp_library(MultiRampAnalysis MLIR
  AccessPair.cpp
  AccumulationPlan.cpp
  Allocations.cpp
  Band.cpp
    Blocking.cpp
    Borders.cpp
  Channels.cpp


  Buffers.cpp
  Dependence.cpp
  Describe.cpp
  IndexAnalysis.cpp
  IndexVariables.cpp
  IntegerSystem.cpp
  MemRefExtent.cpp
  MemoryAccess.cpp
  Nest.cpp
  Privatization.cpp
  Producer.cpp
  Recurrence.cpp
  Reduction.cpp
  Reuse.cpp
  RuntimeTest.cpp
  Scan.cpp
  Search.cpp
  Selection.cpp
  Sharing.cpp
  Speculation.cpp
  Stage.cpp
  Stencil.cpp
  Stride.cpp
  TileGroup.cpp
  TouchedElements.cpp
  Update.cpp
  Variation.cpp
  LINK MultiRampIR MultiRampRamp)
