multiramp_pass(InsertChecks
  Accesses/Arithmetic.cpp
  Accesses/Checker.cpp
  Accesses/Memory.cpp
  Calls/CallChecks.cpp
  Calls/KernelAsLoop.cpp
  Calls/Prologue.cpp
  Calls/SubscriptRanges.cpp
  InsertChecks.cpp
  LINK MultiRampTransforms)
