multiramp_unit_test(MathTests MLIR
  AccuracyTest.cpp
  Functions.cpp
  LINK MultiRampJIT)
