#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_MERGECOPIES_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_MERGECOPIES_H

#include "mlir/IR/BuiltinOps.h"

namespace multiramp::plan {

/// Keeps one of each set of equal launch bodies or kernels, so that equal nests
/// are compiled once. lib/IR/Copies.h says what remains of the others. The
/// functions in `written` are the user's, and are left alone.
void mergeCopies(mlir::ModuleOp module,
                 const llvm::DenseSet<mlir::Operation *> &written);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_MERGECOPIES_H
