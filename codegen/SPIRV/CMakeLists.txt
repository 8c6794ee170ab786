find_package(SPIRV-Tools REQUIRED CONFIG)

multiramp_precompiled_header(MultiRampSPIRVPrecompiled ${MULTIRAMP_MLIR_HEADERS}
  <mlir/Dialect/SPIRV/IR/SPIRVOps.h>
  LINK MultiRampUpstream)

multiramp_library(MultiRampSPIRV MLIR PRECOMPILED MultiRampSPIRVPrecompiled
  Accesses.cpp
  Arguments.cpp
  Atomics.cpp
  Binary.cpp
  ControlFlow.cpp
  Elements.cpp
  Floats.cpp
  Groups.cpp
  Integers.cpp
  KernelLowering.cpp
  Locals.cpp
  ModuleBuilder.cpp
  SPIRVBackend.cpp
  SpirvBuilder.cpp
  Vectors.cpp
  Views.cpp
  LINK MultiRampCodegenGPU SPIRV-Tools-static
)
