// Moves a check out of its loops, with no change in when it fails. A subscript
// that is linear in the counters is tested at both ends:
//
//   for i in 0..n                   check n <= 0 or (p < size and p + 2(n - 1)
//   < size)
//     check p + 2i < size    ->     for i in 0..n
//     a[p + 2i]                       a[p + 2i]

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PLACE_CLOSEDFORM_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PLACE_CLOSEDFORM_H

#include "multiramp/IR/LaunchOps.h"
#include "passes/InsertChecks/Obligations.h"
#include "passes/InsertChecks/Place/Copier.h"

#include <map>

namespace multiramp::checks {

/// How far a check can move, and what it then leaves.
struct Hoist {
  /// The op before which it goes: the function for its start, or the check
  /// itself if it stays.
  mlir::Operation *anchor;
  /// Innermost first.
  llvm::SmallVector<Counter, 3> counters = {};
  /// Each condition, with the value under which the check runs.
  llvm::SmallVector<std::pair<mlir::Value, bool>, 1> guards = {};

  /// The furthest that `check` can move, out of the ops that `mayLeave`.
  static Hoist find(Integers &integers, CheckOp check, bool isSubscript,
                    llvm::function_ref<bool(mlir::Operation *)> mayLeave);
};

/// Collects moved checks. Of those that differ only by constants, as a
/// stencil's do, it keeps the two extremes.
class ClosedForms {
public:
  explicit ClosedForms(Integers &integers) : integers(integers) {}

  /// Checks merge only with those of the same `batch`.
  void add(CheckOp check, const Obligation &obligation, const Hoist &hoist,
           int batch);

  using CopierAt = llvm::function_ref<Copier &(mlir::Operation *anchor)>;
  /// Builds the checks, and calls `built` with each and its batch.
  void emit(CopierAt copierAt, llvm::function_ref<void(CheckOp, int)> built);

private:
  struct Member {
    CheckOp check;
    Hoist hoist;
    /// Empty unless the check is of a subscript.
    std::string rangeMessage;
    Polynomial subscript;
  };
  struct Group {
    Member lowest, highest;
    int batch;
  };
  using Key = std::tuple<mlir::Operation *, int, std::vector<Polynomial>>;
  struct KeyOrder {
    bool operator()(const Key &lhs, const Key &rhs) const;
  };

  /// The subscript at the first iteration.
  Polynomial baseOf(const Member &member);
  Polynomial slopeOf(const Member &member, const Counter &counter);
  bool neverFallsBelowZero(const Member &member);
  mlir::Value isSkipped(const Hoist &hoist, Copier &copier);
  std::pair<Index, Index> findEnds(const Member &member, Copier &copier);
  /// The check also covers the subscripts up to `below` lower.
  CheckOp emit(const Member &member, Copier &copier, int64_t below);

  Integers &integers;
  std::vector<Group> groups;
  std::map<Key, size_t, KeyOrder> positions;
};

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PLACE_CLOSEDFORM_H
