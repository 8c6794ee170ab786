find_package(SPIRV-Tools REQUIRED CONFIG)

multiramp_library(MultiRampSPIRV MLIR
  Accesses.cpp
  Arguments.cpp
  Atomics.cpp
  Binary.cpp
  ControlFlow.cpp
  Elements.cpp
  Emitter.cpp
  Floats.cpp
  Groups.cpp
  Integers.cpp
  Kernel.cpp
  Locals.cpp
  Module.cpp
  SPIRVBackend.cpp
  Vectors.cpp
  Views.cpp
  LINK MultiRampCodegenGPU SPIRV-Tools-static
)
