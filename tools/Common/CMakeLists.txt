multiramp_library(MultiRampCommandLine CommandLine.cpp CompileFlags.cpp
  LINK MultiRampSupport)
