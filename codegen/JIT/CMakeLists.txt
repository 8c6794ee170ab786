multiramp_library(MultiRampJIT MLIR
  ContextPool.cpp
  Generate.cpp
  JIT.cpp
  Linker.cpp
  LINK MultiRampCodegenCPU MultiRampSPIRV
    MultiRampAMDGPU MultiRampNVVM MultiRampRuntime)
