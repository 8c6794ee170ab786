multiramp_unit_test(JITTest MLIR
  CacheTest.cpp
  ConstantsTest.cpp
  CopiesTest.cpp
  ForkTest.cpp
  LifetimeTest.cpp
  ModelTest.cpp
  ModuleSourceTest.cpp
  ReuseTest.cpp
  StoreTest.cpp
  LINK MultiRampJIT ${CMAKE_DL_LIBS})

# Builds of one library, with and without a build id.
foreach(style sha1 none)
  foreach(version 1 2)
    set(name landmark-${style}-${version})
    add_library(${name} MODULE Landmark.cpp)
    target_compile_definitions(${name} PRIVATE VERSION="${version}")
    target_link_options(${name} PRIVATE LINKER:--build-id=${style})
    add_dependencies(JITTest ${name})
  endforeach()
endforeach()
set_property(SOURCE StoreTest.cpp PROPERTY COMPILE_DEFINITIONS
  LANDMARKS="${CMAKE_CURRENT_BINARY_DIR}")
set_property(SOURCE ReuseTest.cpp PROPERTY COMPILE_DEFINITIONS
  KERNELS_FOLDER="${PROJECT_SOURCE_DIR}/test/Kernels")
