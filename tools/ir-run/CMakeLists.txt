multiramp_executable(ir-run MLIR
  Faults.cpp Fences.cpp Outputs.cpp Run.cpp ir-run.cpp
  LINK MultiRampCommandLine MultiRampHarness MultiRampJIT)
