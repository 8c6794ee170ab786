multiramp_unit_test(InterpreterTests MLIR
  ArithmeticTest.cpp
  ControlTest.cpp
  Fixture.cpp
  KernelTest.cpp
  MemoryTest.cpp
  UndefinedTest.cpp
  VectorTest.cpp
  LINK MultiRampInterpreter)
