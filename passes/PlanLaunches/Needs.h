#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_NEEDS_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_NEEDS_H

#include "passes/PlanLaunches/Prologue.h"

namespace multiramp::plan {

/// The least and the greatest subscripts that a call uses in each buffer.
class Needs {
public:
  /// The lower and the upper bound of a loop.
  using Bounds = std::pair<mlir::Value, mlir::Value>;

  explicit Needs(Prologue &prologue) : prologue(prologue), b(prologue.b) {}

  /// What is noted next lies in this loop too. Its bounds and step are known.
  void enterLoop(mlir::Value variable, mlir::Value lower, mlir::Value upper,
                 mlir::Value step);
  void leaveLoops(size_t count) { box.pop_back_n(count); }

  /// Notes that `op` uses `subscript`, which must be below `size`, at each
  /// point of the loops. Without a `dimension` it counts elements from the
  /// lowest address. It is ignored unless the arguments decide its extremes.
  void note(mlir::Operation *op, mlir::Value buffer,
            std::optional<unsigned> dimension, const Polynomial &size,
            const Polynomial &subscript);

  void emitChecks();

  /// The loops within the op that is being noted.
  llvm::SmallVector<Bounds> unlessEmpty;

private:
  /// An induction variable whose first and last value the arguments decide.
  struct Range {
    Symbol variable;
    Polynomial first, last;
    Bounds bounds;
  };

  /// The subscripts from `low` to `high` are used, unless a loop is empty.
  struct Need {
    mlir::Operation *op;
    mlir::Value buffer;
    std::optional<unsigned> dimension;
    Polynomial size, low, high;
    llvm::SmallVector<Bounds> loopBounds;
  };

  Polynomial lastOf(mlir::Value lower, mlir::Value upper, mlir::Value step);
  std::optional<Polynomial> extremeOf(const Polynomial &value, bool highest);
  bool widen(Need &need, const Need &other);
  void emitCheck(const Need &need);

  Prologue &prologue;
  mlir::ImplicitLocOpBuilder &b;
  llvm::SmallVector<Range, 0> box;
  llvm::SmallVector<Need, 0> needs;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_NEEDS_H
