multiramp_executable(multiramp-demo MLIR Demo.cpp
  LINK MultiRampCommandLine MultiRampHarness MultiRampJIT)
