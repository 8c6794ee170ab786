multiramp_library(MultiRampCommandLine CommandLine.cpp CompileFlags.cpp
  ProgressLine.cpp
  LINK MultiRampSupport)
