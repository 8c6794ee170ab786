multiramp_executable(multiramp-demo MLIR Demo.cpp
  LINK MultiRampCommandLine MultiRampHarness MultiRampJIT)

set(kernel ${PROJECT_SOURCE_DIR}/tools/bench/kernels/sgemm_6x64.mlir)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel})
file(READ ${kernel} text)
file(CONFIGURE OUTPUT Kernel.inc CONTENT "R\"mlir(@text@)mlir\"\n" @ONLY)
target_include_directories(multiramp-demo PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
