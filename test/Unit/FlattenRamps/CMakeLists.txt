multiramp_unit_test(FlattenRampsTests MLIR
  AccumulationPlanTest.cpp
  FlattenRampsTest.cpp
  ProgramWriter.cpp
  RandomProgram.cpp
  LINK MultiRampFlattenRamps MultiRampInterpreter MultiRampSimplify)
