// A nest is an outermost loop with a request, and all that is in it.

#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_NEST_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_NEST_H

#include "lib/IR/Elements.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp::vectorize {

/// One `mr.vectorize`, as the user wrote it.
struct Request {
  mlir::Location loc;
  llvm::SmallVector<int64_t> lanes;
};

/// The dimension of a request that a loop stands for.
struct RequestedDim {
  size_t request;
  size_t dim;
  int64_t lanes;
  /// The user asserts that the iterations are independent.
  bool isParallel;

  static std::optional<RequestedDim> of(mlir::Operation *loop);
  void attachTo(mlir::Operation *loop) const;
};

/// In `scope`, every loop that the vectorizer enters is an `scf.for` that
/// counts an `index` from 0 in steps of 1, or an `scf.while`. Arithmetic stands
/// outside the loops in which it is invariant, and outside `scope` where it
/// can.
struct Nest {
  mlir::scf::ExecuteRegionOp scope;
  llvm::SmallVector<Request> requests;
};

/// Wraps `root` in a scope, and brings it to the form above.
mlir::FailureOr<Nest> isolateNest(mlir::Operation *root);

/// Whether the vectorizer looks into the regions of `op`. Any other op with
/// regions is copied whole, and a request inside it starts a nest of its own.
bool isEntered(mlir::Operation *op);

/// Visits the ops in `scope`, each before those inside it, and enters only what
/// `isEntered`. `visit` erases nothing.
void walkNest(mlir::Operation *scope,
              llvm::function_ref<void(mlir::Operation *)> visit);

/// Runs `op`, a load or a store, only if all of `tripCounts` are positive, and
/// gives the op that then stands in its place.
mlir::Operation *guardByTripCounts(mlir::Operation *op,
                                   llvm::ArrayRef<mlir::Value> tripCounts);

/// Whether lanes can hold values of `type`.
inline bool isElementType(mlir::Type type) {
  return type.isSignlessIntOrIndexOrFloat();
}

/// The width of an element in a register, where a boolean takes a byte.
inline int64_t bitsOf(mlir::Type element) {
  return std::max(elementBitWidth(element), 8U);
}

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_NEST_H
