multiramp_executable(ir-opt MLIR ir-opt.cpp
  LINK MultiRampCodegenCommon MultiRampCommandLine MultiRampPasses)
