#include "lib/Analysis/Band.h"

#include "lib/Analysis/Buffers.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;

static std::optional<CombiningKind> reorderedKindOf(scf::ForOp loop,
                                                    unsigned position) {
  BlockArgument running = loop.getRegionIterArg(position);
  std::optional<Reduction> reduction =
      Reduction::match(running, *loop.getTiedLoopYieldedValue(running));
  return reduction && reduction->mayReorder ? std::optional(reduction->kind)
                                            : std::nullopt;
}

static bool passesValuesStraight(scf::ForOp outer, scf::ForOp inner) {
  return inner->getNextNode() == outer.getBody()->getTerminator() &&
         llvm::equal(outer.getRegionIterArgs(), inner.getInitArgs()) &&
         llvm::equal(outer.getYieldedValues(), inner.getResults());
}

/// Whether `inner` starts from identities, and all that follows it are the ops
/// that combine its totals into the carried values of `outer`.
static bool reducesTotals(scf::ForOp outer, scf::ForOp inner) {
  Operation *combiner = inner;
  for (auto [k, running] : llvm::enumerate(outer.getRegionIterArgs())) {
    combiner = combiner->getNextNode();
    std::optional<CombiningKind> kind = reorderableKindOf(combiner);
    if (!kind || outer.getYieldedValues()[k] != combiner->getResult(0) ||
        !combiner->hasOneUse() || !inner.getResult(k).hasOneUse() ||
        !llvm::is_contained(combiner->getOperands(), running) ||
        !llvm::is_contained(combiner->getOperands(), inner.getResult(k)) ||
        !isIdentity(*kind, inner.getInitArgs()[k]) ||
        reorderedKindOf(inner, k) != kind)
      return false;
  }
  return combiner->getNextNode() == outer.getBody()->getTerminator();
}

static scf::ForOp findNextInBand(scf::ForOp outer, scf::ForOp outermost) {
  auto inner =
      dyn_cast<scf::ForOp>(*llvm::find_if(*outer.getBody(), [](Operation &op) {
        return op.getNumRegions() != 0 || !isMemoryEffectFree(&op) ||
               !op.getNextNode();
      }));
  bool isNext =
      inner && isInNormalForm(inner) &&
      !isDefinedInside(inner.getUpperBound(), outermost) &&
      inner.getNumResults() == outer.getNumResults() &&
      llvm::all_of(outer.getRegionIterArgs(), std::mem_fn(&Value::hasOneUse)) &&
      (passesValuesStraight(outer, inner) || reducesTotals(outer, inner));
  return isNext ? inner : nullptr;
}

Band multiramp::findBand(scf::ForOp outermost) {
  Band band;
  for (scf::ForOp loop = outermost; loop && isInNormalForm(loop);
       loop = findNextInBand(loop, outermost))
    band.push_back(loop);
  return band;
}

Band multiramp::findPlacedBand(scf::ForOp outermost) {
  Band band = isPlaced(outermost) ? findBand(outermost) : Band();
  // A loop over blocks parts the launch around it from the one inside.
  band.erase(llvm::find_if(band,
                           [&](scf::ForOp loop) {
                             return loop != outermost &&
                                    Schedule::of(loop).serial;
                           }),
             band.end());
  while (!band.empty() && !isPlaced(band.back()))
    band.pop_back();
  return band;
}

Band multiramp::scheduledOrder(const Band &band) {
  auto keyOf = [&](scf::ForOp loop) {
    Schedule schedule = Schedule::of(loop);
    int64_t position = llvm::find(band, loop) - band.begin();
    return std::tuple(!schedule.launch,
                      schedule.order >= 0 ? schedule.order : position,
                      position);
  };
  Band order = band;
  llvm::sort(order, [&](scf::ForOp lhs, scf::ForOp rhs) {
    return keyOf(lhs) < keyOf(rhs);
  });
  return order;
}

bool multiramp::canCombineInLaunch(const Band &band, bool isWhole) {
  return llvm::all_of(matchRecurrences(band.back()),
                      [&](const Recurrence &recurrence) {
                        return recurrence.kind == Recurrence::Kind::Reduction ||
                               (recurrence.custom && isWhole);
                      });
}

bool multiramp::isExactAsAtomic(NestUpdate found) {
  return found.update.load.getType().isInteger(32) &&
         found.reduction->kind != CombiningKind::MUL;
}

/// A float atomic rounds differently from run to run, so only a loop that asks
/// to be parallel gets one.
static bool canBeAtomic(NestUpdate found, const Band &band) {
  return isExactAsAtomic(found) ||
         (isParallel(band.front()) && found.update.load.getType().isF32());
}

static SmallVector<SharedAccumulation, 0>
findSharedAccumulations(Nest &nest, const Band &band) {
  auto isFixed = [&](Value v) { return !isDefinedInside(v, band.front()); };
  auto isAtFixedElement = [&](const NestUpdate *found) {
    return found && found->commutes() &&
           found->update.store->getParentOp() == band.back() &&
           llvm::all_of(found->update.store->getOperands().drop_front(),
                        isFixed);
  };
  // A reduction updates its element after the loop, so nothing else may see it.
  DenseSet<Value> seen;
  for (const MemoryAccess &access : nest.getAccesses())
    if (!isAtFixedElement(nest.updateOf(access.op)))
      seen.insert(underlyingBuffer(access.address.buffer));

  SmallVector<SharedAccumulation, 0> shared;
  for (const NestUpdate &found : nest.getUpdates()) {
    Value buffer = underlyingBuffer(found.update.address.buffer);
    bool isReduction = !seen.contains(buffer);
    if (found.commutes() && isFixed(buffer) &&
        (isReduction || canBeAtomic(found, band)))
      shared.push_back({found, isReduction});
  }
  return shared;
}

Independence multiramp::findIndependence(Nest &nest, const Band &band,
                                         bool mayTest, bool mayAccumulate) {
  Independence found = {SmallVector<bool>(band.size())};
  SmallVector<MemoryAccess, 0> accesses(nest.getAccesses());
  if (mayAccumulate) {
    found.accumulations = findSharedAccumulations(nest, band);
    llvm::erase_if(found.accumulations, [&](const SharedAccumulation &shared) {
      return !mayTest && !shared.found.update.assumed.empty();
    });
    DenseSet<Operation *> stores;
    for (SharedAccumulation &shared : found.accumulations) {
      found.test.require(shared.found.update.assumed);
      stores.insert(shared.found.update.store);
    }
    accesses = nest.getCommutingAccesses([&](const NestUpdate &update) {
      return stores.contains(update.update.store);
    });
  }
  DependenceAnalysis dependences = nest.analyze(accesses);
  bool isAnalyzable = !containsOtherEffects(band.front());
  // Each loop is judged in the place of the first dependent one. The user's
  // assertion holds only in the loop's own place.
  size_t place = 0;
  for (auto [k, loop] : llvm::enumerate(band)) {
    RuntimeTest needed;
    found.loops[k] =
        (place == k && isIndependent(loop)) ||
        (isAnalyzable && !dependences.findCarried(loop, band[place],
                                                  mayTest ? &needed : nullptr));
    // A fixed distance passes its test only if the loop is as short as that.
    if (found.loops[k] && needed.testsDistances())
      if (std::optional<Conflict> conflict =
              dependences.findCarried(loop, band[place], nullptr))
        found.loops[k] = !conflict->isCertain;
    if (!found.loops[k])
      continue;
    found.test.require(needed);
    place += place == k;
  }
  return found;
}

bool multiramp::isLegalOrder(Nest &nest, const Band &band, const Band &order) {
  auto stillRunsForward = [&](const Dependence &dependence) {
    for (scf::ForOp loop : order) {
      Direction direction =
          dependence.directions[llvm::find(band, loop) - band.begin()];
      if (direction != Direction::Same)
        return direction == Direction::Later;
    }
    return true;
  };
  return !containsOtherEffects(band.front()) &&
         llvm::all_of(nest.findDependences(), stillRunsForward);
}
