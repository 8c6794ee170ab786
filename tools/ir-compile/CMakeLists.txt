multiramp_executable(ir-compile ir-compile.cpp
  LINK MultiRampCommandLine MultiRampJIT)
