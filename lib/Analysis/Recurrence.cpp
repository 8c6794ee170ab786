#include "lib/Analysis/Recurrence.h"

#include "lib/Analysis/Dependence.h"
#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Search.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

/// The most ops that run again, on behalf of the iteration before.
static constexpr size_t maxRecomputedOps = 16;

static Value nextValueOf(scf::ForOp loop, BlockArgument running) {
  return loop.getTiedLoopYieldedValue(running)->get();
}

namespace {
/// The ops of a loop's body that some value is computed from.
struct BodySlice {
  /// In the order of the body.
  SmallVector<Operation *> ops;
  /// The arguments of the body that they read, and the values at which the
  /// search stopped.
  SmallVector<Value, 2> leaves;

  static BodySlice behind(Value root, scf::ForOp loop,
                          function_ref<bool(Operation *)> stopsAt = nullptr) {
    BodySlice slice;
    SetVector<Operation *> ops;
    SetVector<Value> needed;
    needed.insert(root);
    for (size_t next = 0; next < needed.size(); ++next) {
      Value value = needed[next];
      Operation *op = value.getDefiningOp();
      if (value.getParentBlock() != loop.getBody())
        continue;
      if (!op || (stopsAt && stopsAt(op)))
        slice.leaves.push_back(value);
      else if (ops.insert(op))
        needed.insert_range(inputsOf(op));
    }
    slice.ops = llvm::to_vector(ops);
    llvm::sort(slice.ops, std::mem_fn(&Operation::isBeforeInBlock));
    return slice;
  }
};
} // namespace

/// The slice behind the next value of `running`, if its ops may run again.
static std::optional<BodySlice> findRepeatableSlice(scf::ForOp loop,
                                                    BlockArgument running) {
  // The search gives up at the limit, so that it costs little in a long body.
  size_t visited = 0;
  BodySlice slice =
      BodySlice::behind(nextValueOf(loop, running), loop, [&](Operation *) {
        return ++visited > maxRecomputedOps;
      });
  auto differsLater = [&](Operation *op) {
    if (auto load = dyn_cast<memref::LoadOp>(op))
      return countWrites(loop, load.getMemref()) != 0;
    return !isa<scf::IfOp>(op) &&
           (op->getNumRegions() != 0 || !isMemoryEffectFree(op));
  };
  if (visited > maxRecomputedOps || llvm::is_contained(slice.leaves, running) ||
      llvm::any_of(slice.ops,
                   [&](Operation *op) { return contains(op, differsLater); }) ||
      containsOtherEffects(loop))
    return std::nullopt;
  llvm::erase(slice.leaves, loop.getInductionVar());
  return slice;
}

std::optional<SmallVector<Operation *>>
multiramp::findOpsToRecompute(scf::ForOp loop, BlockArgument running) {
  std::optional<BodySlice> slice = findRepeatableSlice(loop, running);
  if (!slice || !slice->leaves.empty())
    return std::nullopt;
  return slice->ops;
}

/// One value may be the one before another, so this goes on until no more are
/// found.
static DenseSet<Value> findRecomputable(scf::ForOp loop) {
  SmallVector<std::pair<Value, BodySlice>, 0> candidates;
  for (BlockArgument running : loop.getRegionIterArgs())
    if (isElementType(running.getType()))
      if (std::optional<BodySlice> slice = findRepeatableSlice(loop, running))
        candidates.emplace_back(running, std::move(*slice));
  DenseSet<Value> found;
  auto isFound = [&](Value leaf) { return found.contains(leaf); };
  for (bool grew = true; std::exchange(grew, false);)
    for (auto &[running, slice] : candidates)
      grew |=
          llvm::all_of(slice.leaves, isFound) && found.insert(running).second;
  return found;
}

static std::optional<CustomReduction> matchCustom(scf::ForOp loop,
                                                  BlockArgument running) {
  if (!isParallel(loop))
    return std::nullopt;
  OpOperand &updated = *loop.getTiedLoopYieldedValue(running);
  BodySlice slice =
      BodySlice::behind(updated.get(), loop, llvm::IsaPred<ContributionOp>);
  llvm::erase(slice.leaves, running);
  Operation *mark =
      slice.leaves.size() == 1 ? slice.leaves.front().getDefiningOp() : nullptr;
  if (!mark)
    return std::nullopt;

  // The combiner also runs outside the loop. So it writes nothing, any load in
  // it is its own, and no partial result leaves it.
  auto writes = [](Operation *op) {
    return AccessOperands::of(op) ? !isa<memref::LoadOp>(op)
                                  : hasOtherEffects(op);
  };
  SmallVector<Value> partials = {running};
  for (Operation *op : slice.ops) {
    if (op->isBeforeInBlock(mark) ? !isMemoryEffectFree(op)
                                  : contains(op, writes))
      return std::nullopt;
    if (llvm::any_of(inputsOf(op), [&](Value input) {
          return llvm::is_contained(partials, input);
        }))
      llvm::append_range(partials, op->getResults());
  }
  for (Value partial : partials)
    for (OpOperand &use : partial.getUses())
      if (&use != &updated &&
          !llvm::is_contained(slice.ops, loop.getBody()->findAncestorOpInBlock(
                                             *use.getOwner())))
        return std::nullopt;
  return CustomReduction{updated.getOperandNumber(), mark->getResult(0),
                         std::move(slice.ops)};
}

static Recurrence matchCombining(scf::ForOp loop, BlockArgument running) {
  using enum Recurrence::Kind;
  bool fitsLanes = isElementType(running.getType());
  std::optional<multiramp::Reduction> reduction = multiramp::Reduction::match(
      running, *loop.getTiedLoopYieldedValue(running));
  if (reduction && reduction->mayReorder)
    return {Reduction, fitsLanes, reduction};
  // Lanes without a contribution yet run the combiner too.
  if (auto custom = matchCustom(loop, running))
    return {.kind = CustomReduction,
            .allowsLanes =
                fitsLanes && llvm::all_of(custom->ops, isSafeToSpeculate),
            .custom = custom};
  if (reduction)
    return {OrderedReduction, false, reduction};
  std::optional<multiramp::Scan> scan = multiramp::Scan::match(loop, running);
  if (!scan && !isParallel(loop) && RunningBest::match(loop, running))
    return {Scan, true};
  if (!scan)
    return {Irregular};
  auto isTestable = [&](std::pair<Value, Value> buffers) {
    return canTestOverlap(buffers.first, buffers.second, loop);
  };
  return {.kind = Scan,
          .allowsLanes = fitsLanes && scan->reduction.mayReorder &&
                         llvm::all_of(scan->apart, isTestable),
          .scan = scan};
}

Recurrences multiramp::matchRecurrences(scf::ForOp loop) {
  using Kind = Recurrence::Kind;
  Recurrences recurrences(loop.getNumResults());
  for (unsigned key : llvm::seq(loop.getNumResults()))
    if (std::optional<Selection> selection = Selection::match(loop, key)) {
      for (unsigned position : selection->positions)
        recurrences[position] = {Kind::Selection, true};
      recurrences[key].selection = selection;
    }

  DenseSet<Value> recomputable = findRecomputable(loop);
  for (auto [recurrence, running] :
       llvm::zip_equal(recurrences, loop.getRegionIterArgs())) {
    if (recurrence.kind == Kind::Selection)
      recurrence.custom = matchCustom(loop, running);
    else if (nextValueOf(loop, running) == running)
      recurrence = {Kind::Unchanged, true};
    else if (running.use_empty() && !isParallel(loop))
      recurrence = {Kind::LastValue, isElementType(running.getType())};
    else if (recomputable.contains(running) && !isParallel(loop))
      recurrence = {Kind::Recomputable, true};
    else
      recurrence = matchCombining(loop, running);
  }

  for (auto [position, recurrence] : llvm::enumerate(recurrences))
    if (recurrence.kind == Kind::Irregular && !isParallel(loop))
      if (std::optional<Selection> last = Selection::matchLast(loop, position))
        recurrence = {
            .kind = Kind::Selection, .allowsLanes = true, .selection = last};

  if (!isParallel(loop) &&
      !llvm::all_of(recurrences, std::mem_fn(&Recurrence::allowsLanes)))
    if (std::optional<Search> search = Search::match(loop))
      llvm::fill(
          recurrences,
          Recurrence{Kind::Search, search->findProbedLoads(loop).has_value()});
  return recurrences;
}
