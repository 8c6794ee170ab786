// Rewrites that bring reductions into the one form that their users expect.

#ifndef MULTIRAMP_LIB_TRANSFORMS_REDUCTIONS_H
#define MULTIRAMP_LIB_TRANSFORMS_REDUCTIONS_H

#include "lib/Analysis/Update.h"

namespace multiramp {

/// Rewrites `reduction`, which may be reordered, as `updated = running kind
/// contribution`, and returns that combiner. Only it then reads `running`, as
/// its first operand.
mlir::Operation *isolateReduction(const Reduction &reduction,
                                  mlir::Value running,
                                  mlir::OpOperand &updated);

/// Keeps the element of `update` in a value that `loops` carry, loaded before
/// them and stored after them. They lie directly around it, outermost first. If
/// they run zero times, memory is still not touched. Returns the loop that
/// replaces the outermost.
mlir::scf::ForOp promoteUpdate(Update update,
                               llvm::ArrayRef<mlir::scf::ForOp> loops);

/// The same for an element that the program touches even if `loops` do not run.
/// It is simply loaded, carried and stored.
mlir::scf::ForOp promoteTouchedUpdate(Update update,
                                      llvm::ArrayRef<mlir::scf::ForOp> loops);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_REDUCTIONS_H
