multiramp_library(MultiRampJIT MLIR
  Cache/BuildId.cpp
  Cache/Cache.cpp
  Cache/DiskStore.cpp
  Cache/Key.cpp
  Cache/MemoryStore.cpp
  Cache/PrivateFolder.cpp
  ContextPool.cpp
  Generate.cpp
  JIT.cpp
  Linker.cpp
  ModuleSource.cpp
  Symbols.cpp
  LINK MultiRampBuilder MultiRampCodegenCPU MultiRampSPIRV
    MultiRampAMDGPU MultiRampNVVM MultiRampRuntime)

# Without a build id, the cache has to hash the code of the whole program.
target_link_options(MultiRampJIT INTERFACE LINKER:--build-id)
