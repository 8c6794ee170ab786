find_package(Vulkan REQUIRED)

multiramp_executable(multiramp-bench
  Bench.cpp
  Groups/Batching.cpp
  Groups/Calls.cpp
  Groups/Checks.cpp
  Groups/Clang.cpp
  Groups/CompileTime.cpp
  Groups/Kernels.cpp
  Groups/Memory.cpp
  Groups/Products.cpp
  Groups/Threads.cpp
  Groups/Transposes.cpp
  Groups/Workloads.cpp
  Operands.cpp
  Ours.cpp
  Peers/BareVulkan.cpp
  Peers/Clang.cpp
  Peers/Halide/Schedules.cpp
  Peers/OpenBLAS.cpp
  Peers/ScalarIR.cpp
  Report/Plot.cpp
  Report/Tables.cpp
  Suite.cpp
  System.cpp
  Timing.cpp
  LINK MultiRampCommandLine MultiRampHarness MultiRampJIT Vulkan::Headers
    ${CMAKE_DL_LIBS})
add_dependencies(multiramp-bench ir-run)
set_source_files_properties(System.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\";LLVM_TOOLS_FOLDER=\"${LLVM_TOOLS_BINARY_DIR}\"")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(multiramp-bench PRIVATE
    Peers/Intrinsics/Avx2.cpp Peers/Intrinsics/Avx512.cpp)
  set_source_files_properties(Peers/Intrinsics/Avx2.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-march=x86-64-v3")
  set_source_files_properties(Peers/Intrinsics/Avx512.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-march=x86-64-v4;-mavx512vnni")
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC 12 warns of the undefined registers in its own intrinsics, and of a static
    # array that only a generic lambda reads.
    set_property(SOURCE Peers/Intrinsics/Avx2.cpp Peers/Intrinsics/Avx512.cpp APPEND
      PROPERTY COMPILE_OPTIONS -Wno-uninitialized -Wno-unused-but-set-variable)
  endif()
endif()

# `tools/dev bench` unpacks Halide here.
set(halide ${PROJECT_BINARY_DIR}/halide)
if(EXISTS ${halide}/lib64/libHalide.so)
  target_sources(multiramp-bench PRIVATE
    Peers/Halide/Library/Peer.cpp Peers/Halide/Library/Pipelines.cpp
    Peers/Halide/Library/Workloads.cpp)
  set_source_files_properties(Peers/Halide/Library/Peer.cpp PROPERTIES
    COMPILE_DEFINITIONS "HALIDE_PLUGINS=\"${halide}/lib64\"")
  target_include_directories(multiramp-bench SYSTEM PRIVATE ${halide}/include)
  target_link_libraries(multiramp-bench PRIVATE ${halide}/lib64/libHalide.so)
else()
  target_sources(multiramp-bench PRIVATE Peers/Halide/Absent.cpp)
endif()
