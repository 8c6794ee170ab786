multiramp_pass(InsertChecks
  Arithmetic.cpp
  Checker.cpp
  InsertChecks.cpp
  Memory.cpp
  LINK MultiRampTransforms)
