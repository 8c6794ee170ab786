#ifndef MULTIRAMP_LIB_ANALYSIS_REDUCTION_H
#define MULTIRAMP_LIB_ANALYSIS_REDUCTION_H

#include "lib/IR/Combiners.h"

namespace multiramp {

/// A running value that is only combined with others, by ops of one kind. The
/// path may lead through branches, selects and inner loops. Whatever function
/// `f` it computes, `f(running)` is `running kind f(identity)`.
struct Reduction {
  CombiningKind kind;
  /// Those that all of `combiners` have, without promises about values.
  mlir::arith::FastMathFlags flags;
  /// False for a float sum or product that lacks `reassoc`.
  bool mayReorder;
  /// The ops that take the running value. Subtractions and FMAs count as sums.
  llvm::SmallVector<mlir::Operation *, 2> combiners;

  /// Looks at how `running` becomes the value of `updated`. It must get there
  /// once on every path, and nothing else may read it on the way. With
  /// `counts`, the uses for which that is false are ignored.
  static std::optional<Reduction>
  match(mlir::Value running, mlir::OpOperand &updated,
        llvm::function_ref<bool(mlir::OpOperand &)> counts = nullptr);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_REDUCTION_H
