multiramp_unit_test(PlanLaunchesTests MLIR
  ../Interpreter/Fixture.cpp
  CallChecksTest.cpp
  MappingTest.cpp
  LINK MultiRampInterpreter MultiRampPlanLaunches)
