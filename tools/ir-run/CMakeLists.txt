multiramp_executable(ir-run MLIR
  Faults.cpp Fences.cpp Outputs.cpp Profile.cpp Run.cpp ir-run.cpp
  LINK MultiRampCommandLine MultiRampHarness MultiRampJIT)
