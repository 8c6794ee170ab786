multiramp_unit_test(AnalysisTests MLIR
  DependenceTest.cpp
  MachineTest.cpp
  NestTest.cpp
  LINK MultiRampAnalysis MultiRampInterpreterFixture MultiRampMachine)
