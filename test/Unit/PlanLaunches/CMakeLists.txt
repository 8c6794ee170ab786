multiramp_unit_test(PlanLaunchesTests MLIR
  MappingTest.cpp
  LINK MultiRampPlanLaunches)
