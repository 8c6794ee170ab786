multiramp_pass(Simplify
  AccessRules.cpp
  BranchRules.cpp
  InlineCalls.cpp
  LowerToSCF.cpp
  LowerViews.cpp
  ReductionRules.cpp
  ResidueRules.cpp
  Rules.cpp
  ShuffleRules.cpp
  Simplify.cpp
  SplitAccumulation.cpp
  WidenCounters.cpp
  LINK MultiRampAnalysis)
