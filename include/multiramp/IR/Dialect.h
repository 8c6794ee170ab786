#ifndef MULTIRAMP_IR_DIALECT_H
#define MULTIRAMP_IR_DIALECT_H

#include "mlir/IR/Dialect.h"

#include "multiramp/IR/Dialect.h.inc"

namespace multiramp {

/// Registers `mr` and the upstream dialects that programs are written in.
void registerDialects(mlir::DialectRegistry &registry);

} // namespace multiramp

#endif // MULTIRAMP_IR_DIALECT_H
