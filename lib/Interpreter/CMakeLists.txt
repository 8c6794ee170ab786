# The executor is optimized in every build type, since tests spend their time in
# it. It includes no MLIR, so it needs no precompiled header.
multiramp_library(MultiRampExecutor
  Execute/ControlOps.cpp
  Execute/FloatOps.cpp
  Execute/Heap.cpp
  Execute/IntegerOps.cpp
  Execute/KernelOps.cpp
  Execute/LaneOps.cpp
  Execute/Executor.cpp
  Execute/MatrixProduct.cpp
  Execute/MemoryOps.cpp
  Execute/Numbers.cpp
  Execute/PrintOp.cpp
  LINK MultiRampSupport MultiRampUpstream)
target_compile_options(MultiRampExecutor PRIVATE -O2 -ffp-contract=off)

multiramp_library(MultiRampInterpreter MLIR
  Decode/Affine.cpp
  Decode/Arith.cpp
  Decode/Control.cpp
  Decode/Decoder.cpp
  Decode/Kernels.cpp
  Decode/MatrixUnits.cpp
  Decode/Memory.cpp
  Decode/Ramps.cpp
  Decode/Shuffles.cpp
  Decode/Vector.cpp
  Decode/Views.cpp
  Interpreter.cpp
  LINK MultiRampIR MultiRampExecutor)
