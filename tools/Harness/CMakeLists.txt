# Arrays on the host, and running a program on them: for ir-run, the demo, the
# benchmarks and the tests.
multiramp_library(MultiRampHarness MLIR
  Array.cpp
  Compare.cpp
  DeviceCall.cpp
  Inputs.cpp
  Npy.cpp
  Reference.cpp
  LINK MultiRampCodegenCommon MultiRampInterpreter MultiRampRuntime)
