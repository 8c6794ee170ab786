// Brings control flow and views to the few forms that the other passes know.
// Upstream's own rewrites would drop the requests.

#ifndef MULTIRAMP_LIB_TRANSFORMS_STRUCTURE_STRUCTURE_H
#define MULTIRAMP_LIB_TRANSFORMS_STRUCTURE_STRUCTURE_H

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Inlines each call to a function under `root` that has one block and does not
/// recurse, and erases the private functions that this leaves unused. Fails
/// past a limit on growth.
mlir::LogicalResult inlineCalls(mlir::Operation *root);

/// Rewrites `affine` ops, `scf.forall` and `scf.execute_region` as `scf.for`,
/// `scf.parallel`, `scf.if`, `memref` and `arith`.
/// An affine divisor must be positive, which `arith` does not ask. With
/// `checksDivisors`, an `mr.check` says so.
mlir::LogicalResult lowerToSCF(mlir::Operation *root,
                               bool checksDivisors = false);

/// Lowers the requests of each nest that multiply to more than
/// `maxLanesInNest`, with a remark.
void narrowRequests(mlir::Operation *root);

/// Gives 64 bits to each narrower loop counter that its last step may wrap.
/// Targets compare after they step, so such a loop would not end.
void widenCounters(mlir::Operation *root);

/// Leaves only views that have one source and read no memory, and so may be
/// taken again anywhere: `memref.reshape` becomes loads and a cast, and
/// `memref.distinct_objects` goes.
void lowerViews(mlir::Operation *root);

inline mlir::LogicalResult normalizeStructure(mlir::Operation *root,
                                              bool checksDivisors = false) {
  if (mlir::failed(inlineCalls(root)) ||
      mlir::failed(lowerToSCF(root, checksDivisors)))
    return mlir::failure();
  narrowRequests(root);
  widenCounters(root);
  lowerViews(root);
  return mlir::success();
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_STRUCTURE_STRUCTURE_H
