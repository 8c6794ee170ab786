#ifndef MULTIRAMP_IR_OPS_H
#define MULTIRAMP_IR_OPS_H

#include "multiramp/IR/Dialect.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "multiramp/IR/Interfaces.h.inc"

#define GET_OP_CLASSES
#include "multiramp/IR/Ops.h.inc"

#endif // MULTIRAMP_IR_OPS_H
