multiramp_library(MultiRampMachine MLIR
  Families.cpp
  Machine.cpp
  Target.cpp)
