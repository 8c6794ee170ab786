// The work-items that run one point of a launch together, and how they exchange
// values.
//
// A team's size is a power of two that may be known only at run time, so one
// kernel serves rows of any length. Some consecutive bits of a work-item's
// number give its place in the team, and the others give the team. Values are
// combined bit by bit: by shuffles within a sub-group, and beyond it through
// local memory, several bits at a time.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_TEAM_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_TEAM_H

#include "passes/PlanLaunches/Distribute/Group.h"

namespace multiramp::plan {

class Team {
public:
  /// A team has `2^bits` members. They are neighbours, unless it `alternates`
  /// with all other teams of the group.
  Team(Group &group, const Index &bits, bool alternates);

  /// Combines what lower members have with what higher ones have. It must be
  /// associative.
  using Merge = llvm::function_ref<ValueList(mlir::ValueRange lower,
                                             mlir::ValueRange higher)>;

  // Every work-item of the group must reach these.

  /// Every member gets the same total.
  ValueList reduce(mlir::ValueRange values, Merge merge) {
    return scan(values, {}, merge).total;
  }

  struct Totals {
    ValueList total;
    /// Of the members before this one.
    ValueList before;
  };
  Totals scan(mlir::ValueRange values, mlir::ValueRange identities,
              Merge merge);

  /// The values of the first member.
  ValueList broadcast(mlir::ValueRange values);

  /// Orders the members' accesses to memory.
  void wait();

  /// The local memory that a team needs to exchange one value of `bytes`.
  static int64_t countLocalBytes(const Machine &machine, bool alternates,
                                 int64_t bytes);

  Group &group;
  Index size, member;
  /// Within the group.
  Index number;
  /// Set inside a loop, where the last exchange may still be read.
  bool repeats = false;

private:
  Index bitsOfItem(const Index &mask) const;
  Totals exchangeByShuffle(const Totals &totals, int64_t distance, Merge merge);
  Totals exchangeInMemory(const Totals &totals, mlir::ValueRange identities,
                          int64_t low, int64_t high, Merge merge);

  mlir::ImplicitLocOpBuilder &b;
  bool alternates;
  /// The distance between neighbouring members, and the bits that number them.
  Index stride, memberMask;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_TEAM_H
