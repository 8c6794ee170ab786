// What a loop does with each value that it carries. The scheduler, the launch
// planner and the vectorizer all ask here.

#ifndef MULTIRAMP_LIB_ANALYSIS_RECURRENCE_H
#define MULTIRAMP_LIB_ANALYSIS_RECURRENCE_H

#include "lib/Analysis/Reduction.h"
#include "lib/Analysis/Scan.h"
#include "lib/Analysis/Selection.h"

namespace multiramp {

/// A reduction by a combiner of the user's own. The parallel loop that it came
/// from asserts that it is associative and commutative; it has no known
/// identity.
struct CustomReduction {
  unsigned position;
  /// The result of the `mr.contribution`.
  mlir::Value contribution;
  /// The combiner, in order.
  llvm::SmallVector<mlir::Operation *> ops;
};

struct Recurrence {
  enum class Kind {
    /// The loop only passes it on.
    Unchanged,
    /// No iteration reads it, so only the last one's value matters.
    LastValue,
    /// An iteration can compute it again, as the one before did. A sliding
    /// window is an example.
    Recomputable,
    /// The key of an arg-max or the like, a value that goes with the key, or
    /// what the last iteration that passed a test has left.
    Selection,
    Reduction,
    CustomReduction,
    /// A reduction of floats that must keep its order.
    OrderedReduction,
    /// A reduction whose partial results are read. Lanes along another loop
    /// cost less, where there is one.
    Scan,
    /// Any value of a loop that stops early, as lib/Analysis/Search.h has it.
    /// The loop has lanes only if no loop around it has.
    Search,
    Irregular,
  };

  Kind kind = Kind::Irregular;
  /// Whether the iterations can run as lanes, as far as this value goes.
  bool allowsLanes = false;
  /// For a reduction, ordered or not.
  std::optional<Reduction> reduction = {};
  /// Also for a selection that is a parallel loop's combiner.
  std::optional<CustomReduction> custom = {};
  /// Only at the position of the key.
  std::optional<Selection> selection = {};
  /// For a scan that is no `RunningBest`.
  std::optional<Scan> scan = {};
};

using Recurrences = llvm::SmallVector<Recurrence, 0>;

/// One for each value that `loop` carries. The loop is in normal form.
Recurrences matchRecurrences(mlir::scf::ForOp loop);

inline bool hasCustomCombiner(mlir::scf::ForOp loop) {
  return llvm::any_of(matchRecurrences(loop), [](const Recurrence &each) {
    return each.custom.has_value();
  });
}

/// The ops that compute the next value of `running`, in order, if they read no
/// carried value and give the same result in a later iteration.
std::optional<llvm::SmallVector<mlir::Operation *>>
findOpsToRecompute(mlir::scf::ForOp loop, mlir::BlockArgument running);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_RECURRENCE_H
