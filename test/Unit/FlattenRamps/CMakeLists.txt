multiramp_unit_test(FlattenRampsTests MLIR
  FlattenRampsTest.cpp
  ProgramWriter.cpp
  RandomProgram.cpp
  LINK MultiRampFlattenRamps MultiRampInterpreter)
