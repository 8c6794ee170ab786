multiramp_unit_test(SPIRVTests MLIR
  ArithmeticTest.cpp
  ModuleTest.cpp
  LINK MultiRampInterpreter MultiRampJIT)
