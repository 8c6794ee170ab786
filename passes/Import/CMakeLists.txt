multiramp_pass(Import
  Import.cpp
  Numbers.cpp
  Steps.cpp
  ValueRanges.cpp
  LINK MultiRampTransforms)
