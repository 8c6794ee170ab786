multiramp_unit_test(InsertChecksTests MLIR
  ../Interpreter/Fixture.cpp
  CallChecksTest.cpp
  LINK MultiRampInterpreter MultiRampInsertChecks)
