#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_REDUCTION_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_REDUCTION_H

#include "lib/IR/Combiners.h"

#include <variant>

namespace multiramp::vectorize {

/// `running kind contribution`, which may be reordered. Only `combiner` reads
/// the running value, and its result has one use.
struct Reduction {
  CombiningKind kind;
  mlir::arith::FastMathFlags flags;
  mlir::Operation *combiner;

  /// The running value is the combiner's first operand.
  mlir::Value contribution() const { return combiner->getOperand(1); }
};

enum class NotAReduction {
  /// Something else reads the running value, or the ops differ in kind.
  Irregular,
  /// It would be one if the float ops had `reassoc`.
  KeepsOrder,
};

/// Looks at how `running` becomes the value of `updated`. If only combiners of
/// one kind lie between them, through any branches, selects and inner loops,
/// then f(running) = running kind f(identity); and the IR is rewritten to say
/// so.
std::variant<Reduction, NotAReduction>
isolateReduction(mlir::Value running, mlir::OpOperand &updated);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_REDUCTION_H
