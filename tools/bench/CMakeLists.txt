multiramp_executable(multiramp-bench
  Batching.cpp
  Bench.cpp
  CompileTime.cpp
  MatrixMultiply.cpp
  LINK MultiRampCommandLine MultiRampHarness MultiRampJIT ${CMAKE_DL_LIBS})
