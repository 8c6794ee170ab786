#ifndef MULTIRAMP_PASSES_INSERTCHECKS_CALLS_SUBSCRIPTRANGES_H
#define MULTIRAMP_PASSES_INSERTCHECKS_CALLS_SUBSCRIPTRANGES_H

#include "passes/InsertChecks/Calls/Prologue.h"

namespace multiramp::checks {

/// The least and the greatest subscripts that a call uses in each buffer.
class SubscriptRanges {
public:
  /// The lower and the upper bound of a loop.
  using LoopEnds = std::pair<mlir::Value, mlir::Value>;

  explicit SubscriptRanges(Prologue &prologue)
      : prologue(prologue), b(prologue.b) {}

  /// What is noted next lies in this loop too. Its bounds and step are known.
  void enterLoop(mlir::Value variable, mlir::Value lower, mlir::Value upper,
                 mlir::Value step);
  void leaveLoops(size_t count) { loops.pop_back_n(count); }

  /// Notes that `op` uses `subscript`, which must be below `size`, at each
  /// point of the loops. Without a `dimension` it counts elements from the
  /// lowest address. It is ignored unless the arguments decide its extremes.
  void note(mlir::Operation *op, mlir::Value buffer,
            std::optional<unsigned> dimension, const Polynomial &size,
            const Polynomial &subscript);

  void emitChecks();

  /// The loops within the op that is being noted.
  llvm::SmallVector<LoopEnds> unlessEmpty;

private:
  /// An induction variable whose first and last value the arguments decide.
  struct KnownLoop {
    Symbol variable;
    Polynomial first, last;
    LoopEnds bounds;
  };

  /// The subscripts from `low` to `high` are used, unless a loop is empty.
  struct UsedRange {
    mlir::Operation *op;
    mlir::Value buffer;
    std::optional<unsigned> dimension;
    Polynomial size, low, high;
    llvm::SmallVector<LoopEnds> loopBounds;
  };

  Polynomial lastOf(mlir::Value lower, mlir::Value upper, mlir::Value step);
  std::optional<Polynomial> extremeOf(const Polynomial &value, bool highest);
  bool widen(UsedRange &range, const UsedRange &other);
  void emitCheck(const UsedRange &range);

  Prologue &prologue;
  mlir::ImplicitLocOpBuilder &b;
  llvm::SmallVector<KnownLoop, 0> loops;
  llvm::SmallVector<UsedRange, 0> used;
};

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_CALLS_SUBSCRIPTRANGES_H
