find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_package(fmt REQUIRED)

# One library, under the names of both drivers. It is optimized in every build
# type, since a kernel calls it for each access.
set(drivers ${CMAKE_CURRENT_BINARY_DIR}/drivers)
add_library(gpu-sim SHARED)
multiramp_configure_target(gpu-sim
  Counts.cpp
  Cuda.cpp
  Driver.cpp
  DriverKernels.cpp
  DriverStreams.cpp
  Hip.cpp
  Launch.cpp
  LocalMemory.cpp
  MatrixUnits.cpp
  Memory.cpp
  MergeAccesses.cpp
  Module.cpp
  Retarget.cpp)
target_include_directories(gpu-sim SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(gpu-sim PRIVATE MultiRampSupport Boost::context fmt::fmt LLVM)
target_link_options(gpu-sim PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(gpu-sim PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${drivers})
set_source_files_properties(Counts.cpp Launch.cpp LocalMemory.cpp MatrixUnits.cpp Memory.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
multiramp_runs_on_fibers(Launch.cpp)

file(MAKE_DIRECTORY ${drivers})
foreach(name libcuda.so.1 libamdhip64.so libamdhip64.so.6 libamdhip64.so.7)
  file(CREATE_LINK libgpu-sim.so ${drivers}/${name} SYMBOLIC)
endforeach()
configure_file(gpu-sim.in ${PROJECT_BINARY_DIR}/bin/gpu-sim @ONLY)

multiramp_unit_test(SimulatorTests MLIR
  CountsTest.cpp
  MatrixTest.cpp
  SimulatorTest.cpp
  LINK gpu-sim)
