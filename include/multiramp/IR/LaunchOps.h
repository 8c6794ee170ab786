#ifndef MULTIRAMP_IR_LAUNCHOPS_H
#define MULTIRAMP_IR_LAUNCHOPS_H

#include "multiramp/IR/Dialect.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "multiramp/IR/LaunchOps.h.inc"

namespace multiramp {

/// On a kernel's argument: the bytes for which `mr.is_aligned` holds.
inline constexpr llvm::StringLiteral alignmentAttrName = "mr.alignment";

/// On a function that repeats the requests of another, which gives the remarks.
inline constexpr llvm::StringLiteral variantAttrName = "mr.variant";

} // namespace multiramp

#endif // MULTIRAMP_IR_LAUNCHOPS_H
