multiramp_pass(Import
  Assertions.cpp
  Import.cpp
  Numbers.cpp
  Steps.cpp
  ValueRanges.cpp
  LINK MultiRampTransforms)
