multiramp_unit_test(RampTests MLIR
  AliasingTest.cpp
  DistributionTest.cpp
  IndexAnalysisTest.cpp
  LaneIndexTest.cpp
  MultiRampTest.cpp
  PolynomialTest.cpp
  RearrangeTest.cpp
  World.cpp
  LINK MultiRampAnalysis MultiRampInterpreterFixture)
