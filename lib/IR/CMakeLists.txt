multiramp_library(MultiRampIR MLIR
  Combiners.cpp
  Copies.cpp
  Dialect.cpp
  InputDialects.cpp
  Forwarding.cpp
  LaunchOps.cpp
  Loops.cpp
  Ops.cpp
  Remarks.cpp
  Requests.cpp
  Schedule.cpp
  Weights.cpp)
target_link_libraries(MultiRampIR PRIVATE MultiRampSupport)
multiramp_tablegen(MultiRampIR IR/Dialect.td IR/Dialect.h.inc -gen-dialect-decls -dialect=mr)
multiramp_tablegen(MultiRampIR IR/Dialect.td IR/Dialect.cpp.inc -gen-dialect-defs -dialect=mr)
multiramp_tablegen(MultiRampIR IR/Ops.td IR/Ops.h.inc -gen-op-decls)
multiramp_tablegen(MultiRampIR IR/Ops.td IR/Ops.cpp.inc -gen-op-defs)
multiramp_tablegen(MultiRampIR IR/Ops.td IR/Interfaces.h.inc -gen-op-interface-decls)
multiramp_tablegen(MultiRampIR IR/Ops.td IR/Interfaces.cpp.inc -gen-op-interface-defs)
multiramp_tablegen(MultiRampIR IR/LaunchOps.td IR/LaunchOps.h.inc -gen-op-decls)
multiramp_tablegen(MultiRampIR IR/LaunchOps.td IR/LaunchOps.cpp.inc -gen-op-defs)
