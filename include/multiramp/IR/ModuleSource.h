// For embedders that build programs in an MLIR context of their own.

#ifndef MULTIRAMP_IR_MODULESOURCE_H
#define MULTIRAMP_IR_MODULESOURCE_H

#include "multiramp/Source.h"

#include "mlir/IR/BuiltinOps.h"

namespace multiramp {

/// A copy of `module`, with its locations, for `JIT::compile`. The module is
/// left as it is, and the result does not depend on it or on its context.
///
/// Attributes of dialects that programs are not written in are left out. An op
/// of such a dialect, or one that does not verify, sets the result's `error`.
/// During the call, the context's diagnostics do not reach its own handlers.
Source toSource(mlir::ModuleOp module);

} // namespace multiramp

#endif // MULTIRAMP_IR_MODULESOURCE_H
