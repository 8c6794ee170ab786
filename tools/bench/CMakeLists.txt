multiramp_executable(multiramp-bench
  Bench.cpp
  Groups/Clang.cpp
  Groups/Kernels.cpp
  Groups/Transposes.cpp
  Operands.cpp
  Ours.cpp
  Peers/Clang.cpp
  Peers/OpenBLAS.cpp
  Report/Plot.cpp
  Report/Tables.cpp
  Suite.cpp
  System.cpp
  Timing.cpp
  LINK MultiRampCommandLine MultiRampHarness MultiRampJIT ${CMAKE_DL_LIBS})
set_source_files_properties(System.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\";LLVM_TOOLS_FOLDER=\"${LLVM_TOOLS_BINARY_DIR}\"")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(multiramp-bench PRIVATE
    Peers/Intrinsics/Avx2.cpp Peers/Intrinsics/Avx512.cpp)
  set_source_files_properties(Peers/Intrinsics/Avx2.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-march=x86-64-v3")
  set_source_files_properties(Peers/Intrinsics/Avx512.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-march=x86-64-v4;-mavx512vnni")
endif()
