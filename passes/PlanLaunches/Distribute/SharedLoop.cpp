#include "passes/PlanLaunches/Distribute/SharedLoop.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Schedule.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

using Kind = Recurrence::Kind;

static const Reduction &reductionOf(const Recurrence &recurrence) {
  return recurrence.scan ? recurrence.scan->reduction : *recurrence.reduction;
}

Value plan::combine(ImplicitLocOpBuilder &b, const Recurrence &recurrence,
                    Value lhs, Value rhs) {
  const Reduction &reduction = reductionOf(recurrence);
  return createCombiner(b, b.getLoc(), reduction.kind, lhs, rhs,
                        reduction.flags);
}

Value plan::identityFor(ImplicitLocOpBuilder &b, const Recurrence &recurrence,
                        Type type) {
  return createIdentity(b, b.getLoc(), reductionOf(recurrence).kind, type);
}

void plan::dropPromisesOf(const Recurrences &recurrences) {
  for (const Recurrence &recurrence : recurrences)
    if (recurrence.kind == Kind::Reduction || recurrence.kind == Kind::Scan)
      llvm::for_each(reductionOf(recurrence).combiners, dropValuePromises);
}

static SmallVector<unsigned> positionsOf(const Sharing &sharing, Kind kind) {
  SmallVector<unsigned> positions;
  for (auto [position, recurrence] : llvm::enumerate(sharing.recurrences))
    if (recurrence.kind == kind)
      positions.push_back(position);
  return positions;
}

ValueList plan::emitScanStep(OpBuilder &b, scf::ForOp loop,
                             const Sharing &sharing, IRMapping mapping,
                             Value iteration, ValueRange running) {
  SmallVector<unsigned> scans = positionsOf(sharing, Kind::Scan);
  mapping.map(loop.getInductionVar(), iteration);
  for (auto [position, value] : llvm::zip_equal(scans, running))
    mapping.map(loop.getRegionIterArg(position), value);
  for (Operation *op : sharing.scanOps)
    b.clone(*op, mapping);
  return llvm::map_to_vector(scans, [&](unsigned position) {
    return mapping.lookupOrDefault(loop.getYieldedValues()[position]);
  });
}

/// A last value is a selection that every iteration wins.
static SmallVector<Selection, 0> listSelections(const Sharing &sharing) {
  SmallVector<Selection, 0> selections;
  for (const Recurrence &recurrence : sharing.recurrences)
    if (recurrence.selection)
      selections.push_back(*recurrence.selection);
  if (SmallVector<unsigned> last = positionsOf(sharing, Kind::LastValue);
      !last.empty())
    selections.push_back({.positions = {last.begin(), last.end()},
                          .test = nullptr,
                          .prefersLater = true});
  return selections;
}

/// A wide access is as much as a work-item gains from.
static int64_t grainOf(scf::ForOp loop) {
  constexpr int64_t maxGrain = 16;
  return std::min(Schedule::of(loop).grain, maxGrain);
}

int64_t plan::countLocalBytes(scf::ForOp loop, const Sharing &sharing,
                              const Machine &machine, bool alternates) {
  // A run-time test adds a broadcast of each value.
  int64_t total = std::ssize(listSelections(sharing)) *
                  Team::countLocalBytes(machine, alternates, sizeof(int64_t));
  for (auto [type, recurrence] :
       llvm::zip_equal(loop.getResultTypes(), sharing.recurrences)) {
    int64_t bytes = elementByteSize(type);
    total += (sharing.test.empty() ? 1 : 2) *
             Team::countLocalBytes(machine, alternates, bytes);
    if (recurrence.kind == Kind::OrderedReduction)
      total += 2 * machine.groupSize * grainOf(loop) * bytes;
  }
  return total;
}

namespace {

/// A member's state has the loop's carried values, and then for each selection
/// the iteration that the member took last, or -1.
class SharedLoopEmitter {
public:
  SharedLoopEmitter(Team &team, scf::ForOp loop, const Sharing &sharing,
                    IRMapping mapping, Value isActive)
      : team(team), b(team.group.b), loop(loop), sharing(sharing),
        outside(std::move(mapping)), isActive(isActive), grain(grainOf(loop)),
        selections(listSelections(sharing)),
        reductions(positionsOf(sharing, Kind::Reduction)),
        scans(positionsOf(sharing, Kind::Scan)),
        ordered(positionsOf(sharing, Kind::OrderedReduction)),
        trips(max(Index(b, outside.lookupOrDefault(loop.getUpperBound())), 0)) {
  }

  ValueList emit() {
    dropPromisesOf(sharing.recurrences);
    ValueList starts = lookUp(outside, loop.getInitArgs()), state = starts;
    for (unsigned position : reductions)
      state[position] = identityAt(position);
    for (size_t k = 0; k < selections.size(); ++k)
      state.push_back(Index(-1).getValue(b));
    state = sharing.needsLockstep() ? emitInLockstep(state) : emitApart(state);
    mergeMembers(state);
    state.resize(starts.size());
    for (unsigned position : reductions)
      state[position] = combineAt(position, starts[position], state[position]);
    return state;
  }

private:
  Value identityAt(unsigned position) {
    return identityFor(b, sharing.recurrences[position],
                       loop.getResult(position).getType());
  }

  Value combineAt(unsigned position, Value lhs, Value rhs) {
    return combine(b, sharing.recurrences[position], lhs, rhs);
  }

  Index ifActive(const Index &count) {
    Value zero = Index(0).getValue(b);
    return {b,
            b.createOrFold<arith::SelectOp>(isActive, count.getValue(b), zero)};
  }

  /// `slot` is where the iteration leaves its terms of ordered reductions.
  ValueList emitIteration(const Index &iteration, ValueRange state,
                          const Index &slot = 0) {
    IRMapping mapping = outside;
    Value counter = iteration.getValue(b);
    mapping.map(loop.getInductionVar(), counter);
    mapping.map(loop.getRegionIterArgs(),
                state.take_front(loop.getNumResults()));
    ValueList next = cloneBody(b, loop, mapping);
    for (auto [position, array] : llvm::zip_equal(ordered, terms)) {
      Value term = findOrderedTerm(loop, loop.getRegionIterArg(position));
      memref::StoreOp::create(b, mapping.lookupOrDefault(term), array,
                              slot.getValue(b));
      next[position].getDefiningOp()->erase();
      next[position] = state[position];
    }
    for (auto [selection, before] :
         llvm::zip_equal(selections, state.drop_front(loop.getNumResults())))
      next.push_back(!selection.test
                         ? counter
                         : arith::SelectOp::create(
                               b, mapping.lookupOrDefault(selection.test),
                               selection.replacesIf ? counter : before,
                               selection.replacesIf ? before : counter));
    return next;
  }

  /// Whole runs first, and then the few iterations that are left, one each.
  ValueList emitApart(ValueRange state) {
    Index count = ifActive(trips);
    Index runs = count / grain;
    auto takeRun = [&](const Index &run, ValueRange before) {
      Index first = run * grain;
      return emitLanes(b, grain, before,
                       [&](const Index &lane, ValueRange now) {
                         return emitIteration(first + lane, now);
                       });
    };
    ValueList next =
        emitFor(b, team.member, runs, team.size, state, takeRun).getResults();
    if (grain == 1 || (trips.isConstant() && trips.getConstant() % grain == 0))
      return next;
    return emitFor(b, runs * grain + team.member, count, team.size, next,
                   [&](const Index &iteration, ValueRange now) {
                     return emitIteration(iteration, now);
                   })
        .getResults();
  }

  /// `count` is at most the grain.
  ValueList emitRun(const Index &count, ValueRange carried, LoopBody body) {
    return emitIf(
        b, compare(b, CmpIPredicate::eq, count, grain), carried.getTypes(),
        [&] { return emitLanes(b, grain, carried, body); },
        [&] {
          return grain == 1
                     ? ValueList(carried)
                     : ValueList(
                           emitFor(b, 0, count, 1, carried, body).getResults());
        });
  }

  /// Moves each scan in `state` on to the member's `first` iteration, and gives
  /// its value after the runs of all members.
  ValueList startScans(const Index &first, const Index &count,
                       ValueList &state) {
    if (scans.empty())
      return {};
    ValueList identities = llvm::map_to_vector(
        scans, [&](unsigned position) { return identityAt(position); });
    ValueList own =
        emitRun(count, identities, [&](const Index &lane, ValueRange running) {
          return emitScanStep(b, loop, sharing, outside,
                              (first + lane).getValue(b), running);
        });
    Team::Totals totals =
        team.scan(own, identities, [&](ValueRange lower, ValueRange higher) {
          ValueList merged;
          for (auto [position, lhs, rhs] :
               llvm::zip_equal(scans, lower, higher))
            merged.push_back(combineAt(position, lhs, rhs));
          return merged;
        });
    ValueList ends;
    for (auto [position, total, before] :
         llvm::zip_equal(scans, totals.total, totals.before)) {
      ends.push_back(combineAt(position, state[position], total));
      state[position] = combineAt(position, state[position], before);
    }
    return ends;
  }

  /// Every member takes the `count` terms from `slot` on, in order.
  void takeTerms(const Index &slot, const Index &count, ValueList &state) {
    auto takeTerm = [&](const Index &term, ValueRange running) {
      ValueList next(running);
      Value at = (slot + term).getValue(b);
      for (auto [position, array] : llvm::zip_equal(ordered, terms)) {
        BlockArgument sum = loop.getRegionIterArg(position);
        IRMapping mapping;
        mapping.map(sum, running[position]);
        mapping.map(findOrderedTerm(loop, sum),
                    memref::LoadOp::create(b, array, at).getResult());
        next[position] = b.clone(**sum.user_begin(), mapping)->getResult(0);
      }
      return next;
    };
    auto takeRun = [&](const Index &run, ValueRange running) {
      ValueList next(running);
      for (int64_t lane : llvm::seq(grain))
        next = takeTerm(run * grain + lane, next);
      return next;
    };
    team.wait();
    Index runs = count / grain;
    state = emitFor(b, 0, runs, 1, state, takeRun).getResults();
    if (grain > 1)
      state = emitFor(b, runs * grain, count, 1, state, takeTerm).getResults();
    team.wait();
  }

  /// In each step, every member takes one run.
  ValueList emitInLockstep(ValueRange start) {
    // A run of padding after each team's terms spreads teams over the banks.
    Index span = team.size * grain;
    Index teamSlot = team.number * (span + grain);
    for (unsigned position : ordered)
      terms.push_back(
          team.group.allocateLocal(loop.getResult(position).getType(),
                                   2 * team.group.machine.groupSize * grain));
    Index offset = team.member * grain;
    llvm::SaveAndRestore repeating(team.repeats, true);
    auto emitStep = [&](const Index &step, ValueRange before) {
      Index left = ifActive(trips - step * grain);
      Index first = step * grain + offset;
      Index count = clamp(left - offset, 0, grain);
      ValueList state(before);
      ValueList ends = startScans(first, count, state);
      state = emitRun(count, state, [&](const Index &lane, ValueRange now) {
        Index iteration = first + lane;
        return emitIteration(iteration, now, teamSlot + offset + lane);
      });
      for (auto [position, end] : llvm::zip_equal(scans, ends))
        state[position] = end;
      if (!ordered.empty())
        takeTerms(teamSlot, min(left, span), state);
      return state;
    };
    return emitFor(b, 0, ceilDiv(trips, grain), team.size, start, emitStep)
        .getResults();
  }

  /// Whether the member with `lhs` has the better key, or wins their tie.
  Value wins(const Selection &selection, size_t last, ValueRange lhs,
             ValueRange rhs) {
    Value winsTie = arith::CmpIOp::create(
        b, selection.prefersLater ? CmpIPredicate::sgt : CmpIPredicate::slt,
        lhs[last], rhs[last]);
    Value left = lhs[selection.positions.front()],
          right = rhs[selection.positions.front()], isBetter, isEqual;
    if (const auto *strict = std::get_if<CmpIPredicate>(&selection.isBetter)) {
      isBetter = arith::CmpIOp::create(b, *strict, left, right);
      isEqual = arith::CmpIOp::create(b, CmpIPredicate::eq, left, right);
    } else if (const auto *order =
                   std::get_if<arith::CmpFPredicate>(&selection.isBetter)) {
      isBetter = arith::CmpFOp::create(b, *order, left, right);
      isEqual =
          arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, left, right);
    } else {
      return winsTie;
    }
    return arith::SelectOp::create(b, isEqual, winsTie, isBetter);
  }

  void mergeMembers(ValueList &state) {
    SmallVector<unsigned> exchanged = reductions;
    for (auto [k, selection] : llvm::enumerate(selections)) {
      llvm::append_range(exchanged, selection.positions);
      exchanged.push_back(loop.getNumResults() + k);
    }
    auto gather = [&](ValueRange whole) {
      return llvm::map_to_vector(
          exchanged, [&](unsigned position) { return whole[position]; });
    };
    auto scatter = [&](ValueRange parts) {
      ValueList whole = state;
      for (auto [position, part] : llvm::zip_equal(exchanged, parts))
        whole[position] = part;
      return whole;
    };
    auto merge = [&](ValueRange lower, ValueRange higher) {
      ValueList lhs = scatter(lower), rhs = scatter(higher), merged = lhs;
      for (unsigned position : reductions)
        merged[position] = combineAt(position, lhs[position], rhs[position]);
      for (auto [k, selection] : llvm::enumerate(selections)) {
        unsigned last = loop.getNumResults() + k;
        Value takesLeft = wins(selection, last, lhs, rhs);
        for (unsigned position :
             llvm::concat<const unsigned>(selection.positions, ArrayRef(last)))
          merged[position] = arith::SelectOp::create(
              b, takesLeft, lhs[position], rhs[position]);
      }
      return gather(merged);
    };
    state = scatter(team.reduce(gather(state), merge));
  }

  Team &team;
  ImplicitLocOpBuilder &b;
  scf::ForOp loop;
  const Sharing &sharing;
  IRMapping outside;
  Value isActive;
  int64_t grain;
  SmallVector<Selection, 0> selections;
  SmallVector<unsigned> reductions, scans, ordered;
  Index trips;
  /// An array in local memory for each ordered reduction.
  ValueList terms;
};

} // namespace

ValueList plan::emitSharedLoop(Team &team, scf::ForOp loop,
                               const Sharing &sharing, IRMapping mapping,
                               Value isActive) {
  return SharedLoopEmitter(team, loop, sharing, std::move(mapping), isActive)
      .emit();
}
