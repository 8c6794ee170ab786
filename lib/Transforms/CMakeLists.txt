multiramp_library(MultiRampTransforms MLIR
  ControlFlow.cpp
  ExpandViews.cpp
  FloatFlags.cpp
  Index.cpp
  Loops.cpp
  Mapping.cpp
  MatrixUnits.cpp
  Normalize/Body.cpp
  Normalize/Branches.cpp
  Normalize/CarriedValues.cpp
  Normalize/ControlFlow.cpp
  Normalize/Normalize.cpp
  Normalize/Searches.cpp
  Probe.cpp
  Reductions.cpp
  Rules/BranchRules.cpp
  Rules/ReductionRules.cpp
  Rules/Rules.cpp
  Rules/SplitAccumulation.cpp
  Structure/InlineCalls.cpp
  Structure/LowerToSCF.cpp
  Structure/LowerViews.cpp
  Structure/OwnResults.cpp
  Structure/NarrowRequests.cpp
  Structure/WidenCounters.cpp
  LINK MultiRampAnalysis MultiRampMachine)
