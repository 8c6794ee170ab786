multiramp_library(MultiRampFuzz MLIR
  Case.cpp
  Check.cpp
  Device.cpp
  Generate/Buffers.cpp
  Generate/Expressions.cpp
  Generate/Index.cpp
  Generate/Loops.cpp
  Generate/Nest.cpp
  Generate/Pairs.cpp
  Generate/Passes.cpp
  Generate/Reductions.cpp
  Generate/Subscripts.cpp
  Generate/Writer.cpp
  Reproducer.cpp
  Shrink.cpp
  Trace.cpp
  LINK MultiRampHarness MultiRampJIT MultiRampPasses)

multiramp_executable(ir-fuzz MLIR ir-fuzz.cpp LINK MultiRampFuzz)
set_target_properties(ir-fuzz PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

multiramp_unit_test(FuzzTests MLIR CheckerTest.cpp LINK MultiRampFuzz)
