multiramp_pass(Simplify
  AccessRules.cpp
  PromoteScalars.cpp
  ResidueRules.cpp
  ShuffleRules.cpp
  Simplify.cpp
  LINK MultiRampTransforms)
