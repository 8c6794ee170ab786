multiramp_pass(Simplify
  AccessRules.cpp
  ResidueRules.cpp
  ShuffleRules.cpp
  Simplify.cpp
  LINK MultiRampTransforms)
