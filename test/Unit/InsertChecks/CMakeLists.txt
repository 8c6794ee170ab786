multiramp_unit_test(InsertChecksTests MLIR
  ../Interpreter/Fixture.cpp
  CallChecksTest.cpp
  ExactnessTest.cpp
  LINK MultiRampInterpreter MultiRampInsertChecks)
