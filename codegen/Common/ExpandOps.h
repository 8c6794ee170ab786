#ifndef MULTIRAMP_CODEGEN_COMMON_EXPANDOPS_H
#define MULTIRAMP_CODEGEN_COMMON_EXPANDOPS_H

#include "mlir/IR/BuiltinOps.h"

namespace multiramp {

/// Rewrites the ops that have no direct form in LLVM IR, or only one that calls
/// a support library: views, copies, and atomic updates other than the basic
/// ones.
mlir::LogicalResult expandOpsForLLVM(mlir::ModuleOp module);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_EXPANDOPS_H
