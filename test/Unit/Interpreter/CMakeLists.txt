multiramp_library(MultiRampInterpreterFixture MLIR Fixture.cpp
  LINK MultiRampInterpreter GTest::gmock)

multiramp_unit_test(InterpreterTests MLIR
  ArithmeticTest.cpp
  ControlTest.cpp
  KernelTest.cpp
  MemoryTest.cpp
  UndefinedTest.cpp
  VectorTest.cpp
  LINK MultiRampInterpreterFixture)
