# The machine is optimized in every build type, since tests spend their time in
# it. It includes no MLIR, so it needs no precompiled header.
multiramp_library(MultiRampMachine
  Machine/ControlOps.cpp
  Machine/FloatOps.cpp
  Machine/Heap.cpp
  Machine/IntegerOps.cpp
  Machine/KernelOps.cpp
  Machine/LaneOps.cpp
  Machine/Machine.cpp
  Machine/MemoryOps.cpp
  Machine/Numbers.cpp
  LINK MultiRampSupport MultiRampUpstream)
target_compile_options(MultiRampMachine PRIVATE -O2 -ffp-contract=off)

multiramp_library(MultiRampInterpreter MLIR
  Decode/Affine.cpp
  Decode/Arith.cpp
  Decode/Control.cpp
  Decode/Decoder.cpp
  Decode/Kernels.cpp
  Decode/Memory.cpp
  Decode/Ramps.cpp
  Decode/Shuffles.cpp
  Decode/Vector.cpp
  Decode/Views.cpp
  Interpreter.cpp
  LINK MultiRampIR MultiRampMachine)
