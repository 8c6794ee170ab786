# Arrays on the host, and running a program on them: for ir-run, the demo, the
# benchmarks and the tests. The first library needs no LLVM.
multiramp_library(MultiRampArrays
  Array.cpp
  Compare.cpp
  DeviceCall.cpp
  LINK MultiRampRuntime)

multiramp_library(MultiRampHarness MLIR
  Inputs.cpp
  Npy.cpp
  Reference.cpp
  LINK MultiRampArrays MultiRampCodegenCommon MultiRampInterpreter)
