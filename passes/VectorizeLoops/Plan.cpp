#include "passes/VectorizeLoops/Plan.h"

#include "lib/Analysis/Dependence.h"
#include "passes/VectorizeLoops/Normalize.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

LoopPlan *Plan::vectorLoop(Operation *op) {
  auto *found = loops.find(op);
  return found != loops.end() && found->second.isVector() ? &found->second
                                                          : nullptr;
}

SmallVector<LoopPlan *> Plan::loopsAround(Operation *op, DimSet dims) {
  SmallVector<LoopPlan *> around;
  for (; op != scope; op = op->getParentOp())
    if (LoopPlan *loop = vectorLoop(op); loop && (loop->dim & dims))
      around.push_back(loop);
  return around;
}

void Plan::updateVariation() {
  SmallVector<Variation::Tie> ties;
  for (auto &[op, loop] : loops) {
    if (!loop.isVector())
      continue;
    auto carried = cast<scf::ForOp>(op).getRegionIterArgs();
    if (loop.shear.rows != 0)
      ties.push_back(
          {{cast<scf::ForOp>(op).getInductionVar()}, loop.shear.rows});
    for (const OwnReduction &own : loop.ownReductions)
      ties.push_back({{carried[own.position], own.contribution}, loop.dim});
    for (const Selection &selection : loop.selections) {
      ties.push_back({{}, loop.dim});
      for (unsigned position : selection.positions)
        ties.back().values.push_back(carried[position]);
    }
  }
  auto dimOf = [&](Operation *op) {
    LoopPlan *loop = vectorLoop(op);
    return loop ? loop->dim : 0;
  };
  variation = Variation(scope, dimOf, ties);
}

DenseSet<Value> vectorize::arithmeticBehind(ArrayRef<Value> roots,
                                            Operation *scope) {
  DenseSet<Value> found;
  SmallVector<Value> pending(roots);
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (found.insert(value).second && op && scope->isAncestor(op) &&
        isa_and_present<arith::ArithDialect>(op->getDialect()))
      llvm::append_range(pending, op->getOperands());
  }
  return found;
}

/// Names an op by its kind and its line and column.
static std::string describe(StringRef kind, Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return llvm::formatv("a {0}", kind);
  return llvm::formatv("the {0} at {1}:{2}", kind, place.getLine(),
                       place.getColumn());
}

static std::string describe(const MemoryAccess &access) {
  StringRef kind = isa<memref::AtomicRMWOp>(access.op) ? "atomic"
                   : access.writes                     ? "store"
                                                       : "load";
  return describe(kind, access.op->getLoc());
}

static std::string describeConflict(StringRef later, StringRef does,
                                    StringRef earlier, StringRef did) {
  return llvm::formatv(
      "{0} {1} an element that {2} {3} in an earlier iteration", later, does,
      earlier, did);
}

static void refuse(LoopPlan &loop, RemarkTag cause, std::string reason) {
  loop.lanes = loop.edgeLanes = 1;
  loop.isWhole = false;
  loop.refusal = {cause, std::move(reason)};
}

static void refuseCarriedValue(scf::ForOp loop, unsigned position,
                               NotAReduction why, LoopPlan &plan) {
  Location loc = loop.getYieldedValues()[position].getLoc();
  if (std::optional<ForwardedStore> forwarded =
          forwardedStoreOf(loop.getInitArgs()[position]))
    refuse(plan, RemarkTag::MemoryDependence,
           describeConflict(describe("load", forwarded->load), "reads",
                            describe("store", forwarded->store), "writes"));
  else if (why == NotAReduction::KeepsOrder)
    refuse(plan, RemarkTag::FloatOrder,
           describe("float reduction", loc) +
               " lacks fastmath<reassoc>, so it keeps its order");
  else
    refuse(plan, RemarkTag::CarriedDependence,
           describe("value", loc) +
               " is carried to the next iteration, and is no reduction");
}

static void planCarriedValues(scf::ForOp loop, LoopPlan &plan) {
  unsigned count = loop.getNumResults();
  llvm::BitVector isSelected(count);
  for (unsigned key : llvm::seq(count)) {
    if (std::optional<Selection> selection = Selection::match(loop, key)) {
      for (unsigned position : selection->positions)
        isSelected.set(position);
      plan.selections.push_back(*selection);
    }
  }
  plan.reductions.resize(count);
  for (auto [position, running] : llvm::enumerate(loop.getRegionIterArgs())) {
    OpOperand &updated = *loop.getTiedLoopYieldedValue(running);
    if (updated.get() == running || isSelected[position])
      continue;
    auto outcome = isolateReduction(running, updated);
    if (auto *reduction = std::get_if<Reduction>(&outcome))
      plan.reductions[position] = *reduction;
    else if (auto own = OwnReduction::match(loop, position))
      plan.ownReductions.push_back(*own);
    else
      return refuseCarriedValue(loop, position,
                                std::get<NotAReduction>(outcome), plan);
  }
}

/// Lanes that carry values of their own must all run the same tiles.
static void refuseRaggedLaneWiseLoops(Plan &plan) {
  for (auto &[op, loop] : plan.loops) {
    if (!loop.isVector() || !loop.isLaneWise() ||
        plan.variation.of(cast<scf::ForOp>(op).getUpperBound()) == 0)
      continue;
    refuse(loop, RemarkTag::CarriedDependence,
           "its values are no plain reductions, and its trip count differs "
           "from lane to lane");
    plan.updateVariation();
  }
}

static void addLoops(Plan &plan) {
  walkNest(plan.scope, [&](Operation *op) {
    std::optional<RequestedDim> requested = RequestedDim::of(op);
    if (!requested)
      return;
    LoopPlan loop;
    loop.requested = *requested;
    loop.dim = DimSet{1} << plan.loopsAround(op).size();
    int64_t most =
        plan.subscripts.range(cast<scf::ForOp>(op).getUpperBound()).max;
    loop.lanes = std::clamp<int64_t>(most, 1, requested->lanes);
    plan.loops[op] = std::move(loop);
  });
}

/// The dimensions along which `op` would vary, though it has no vector form.
static DimSet unsupportedDims(Plan &plan, Operation *op) {
  if (hasOtherEffects(op) || (op->getNumRegions() != 0 && !isEntered(op)))
    return ~DimSet{0};

  const Variation &variation = plan.variation;
  if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
    auto type = cast<MemRefType>(op->getResult(0).getType());
    bool canWiden =
        type.getLayout().isIdentity() && isElementType(type.getElementType());
    return canWiden ? variation.of(op->getOperands())
                    : variation.of(op->getResults());
  }
  if (isa<memref::DeallocOp>(op))
    return 0;
  if (std::optional<AccessOperands> access = AccessOperands::of(op))
    return isElementType(getElementTypeOrSelf(access->memref->get()))
               ? 0
               : variation.of(op->getOperands());

  SmallVector<Value> values(op->getOperands());
  llvm::append_range(values, op->getResults());
  auto isElement = [](Value value) { return isElementType(value.getType()); };
  if (isEntered(op) || op->hasTrait<OpTrait::IsTerminator>())
    llvm::erase_if(values, isElement);
  else if (op->hasTrait<OpTrait::Vectorizable>() &&
           llvm::all_of(values, isElement))
    return 0;
  return variation.of(values);
}

static void refuseUnsupportedOps(Plan &plan) {
  plan.updateVariation();
  walkNest(plan.scope, [&](Operation *op) {
    for (LoopPlan *loop :
         plan.loopsAround(op->getParentOp(), unsupportedDims(plan, op)))
      refuse(*loop, RemarkTag::UnsupportedOp,
             describe(op->getName().getStringRef(), op->getLoc()) +
                 " has no vector form");
  });
  plan.updateVariation();
}

/// An accumulation is one access, at the place of its store.
static SmallVector<MemoryAccess, 0> recogniseAccesses(Plan &plan) {
  SmallVector<MemoryAccess, 0> accesses =
      collectAccesses(plan.subscripts, plan.scope);
  DenseSet<Operation *> absorbed;
  for (MemoryAccess &access : accesses) {
    auto found = plan.updates.accumulations.find(access.op);
    if (found == plan.updates.accumulations.end() ||
        plan.updates.orderedSums.contains(access.op))
      continue;
    access.commutesAs = found->second.kind;
    absorbed.insert(found->second.load);
  }
  llvm::erase_if(accesses, [&](const MemoryAccess &access) {
    return absorbed.contains(access.op);
  });
  return accesses;
}

static void refuseConflict(Plan &plan, LoopPlan &loop,
                           const Conflict &conflict) {
  const MemoryAccess &first = *conflict.first, &second = *conflict.second;
  for (const MemoryAccess *access : {&first, &second})
    if (plan.updates.orderedSums.contains(access->op) &&
        first.address == second.address)
      return refuse(loop, RemarkTag::FloatOrder,
                    describe(*access) +
                        " accumulates floats without fastmath<reassoc>, so it "
                        "keeps its order");
  refuse(loop,
         conflict.isCertain ? RemarkTag::MemoryDependence
                            : RemarkTag::UndecidableDependence,
         describeConflict(describe(second),
                          conflict.isCertain
                              ? (second.writes ? "writes" : "reads")
                              : (second.writes ? "may write" : "may read"),
                          describe(first), first.writes ? "writes" : "reads"));
}

namespace {
/// Holds the lanes of a plan to the order of its accesses.
class DependenceCheck {
public:
  DependenceCheck(Plan &plan, ArrayRef<MemoryAccess> accesses, bool allowsTests)
      : plan(plan), accesses(accesses), allowsTests(allowsTests),
        dependences(plan.subscripts, plan.scope, accesses) {}

  void refuseUnsafeLoops() {
    for (auto &[op, loop] : llvm::reverse(plan.loops)) {
      RuntimeTest needed;
      if (std::optional<Conflict> conflict = findConflict(op, needed)) {
        refuseConflict(plan, loop, *conflict);
        continue;
      }
      loop.isTested = !needed.empty();
      plan.test.require(needed);
    }
  }

  /// Widens the tile of `op`, unless it or a loop round it would then be unsafe
  /// or need a test that is harder to pass.
  void interleave(Operation *op, int64_t factor) {
    if (factor == 1)
      return;
    LoopPlan &loop = plan.loops[op];
    loop.lanes *= factor;
    RuntimeTest needed;
    bool isSafe = true, isTested = false;
    for (Operation *at = op; isSafe && at != plan.scope;
         at = at->getParentOp()) {
      isSafe = !findConflict(at, needed);
      isTested |= plan.vectorLoop(at) && plan.vectorLoop(at)->isTested;
    }
    if (!isSafe || needed.testsDistances() ||
        (needed.testsOverlap() && !isTested)) {
      loop.lanes /= factor;
      return;
    }
    loop.interleaving = factor;
    plan.test.require(needed);
  }

  void findCollisions() {
    for (const MemoryAccess &access : accesses)
      for (auto &[op, loop] : plan.loops)
        if (access.writes && loop.isVector() && op->isAncestor(access.op) &&
            !loop.requested.isParallel && !plan.colliding.contains(access.op) &&
            dependences.lanesMayCollide(
                access, cast<scf::ForOp>(op),
                [&](Operation *each) { return tilingOf(each); }))
          plan.colliding.insert(access.op);
  }

private:
  Tiling tilingOf(Operation *op) {
    LoopPlan *loop = plan.vectorLoop(op);
    return loop ? Tiling{loop->lanes, loop->isWhole} : Tiling();
  }

  std::optional<Conflict> findConflict(Operation *op, RuntimeTest &needed) {
    LoopPlan *loop = plan.vectorLoop(op);
    if (!loop || loop->requested.isParallel)
      return std::nullopt;
    return dependences.findReordered(
        cast<scf::ForOp>(op), [&](Operation *each) { return tilingOf(each); },
        allowsTests ? &needed : nullptr);
  }

  Plan &plan;
  ArrayRef<MemoryAccess> accesses;
  bool allowsTests;
  DependenceAnalysis dependences;
};
} // namespace

static void findAddressing(Plan &plan) {
  SmallVector<Value> subscripts;
  walkNest(plan.scope, [&](Operation *op) {
    if (std::optional<AccessOperands> access = AccessOperands::of(op))
      llvm::append_range(subscripts, access->indices.getAsOperandRange());
  });
  plan.addressing = arithmeticBehind(subscripts, plan.scope);
}

Plan vectorize::planNest(scf::ExecuteRegionOp scope, RegisterFile registers,
                         bool allowsTests) {
  Plan plan;
  plan.scope = scope;
  RuntimeTest *test = allowsTests ? &plan.test : nullptr;
  promoteUpdates(scope, test);
  plan.updates = recogniseUpdates(scope, test);
  addLoops(plan);
  for (auto &[op, loop] : plan.loops)
    if (loop.isVector())
      planCarriedValues(cast<scf::ForOp>(op), loop);
  refuseUnsupportedOps(plan);
  refuseRaggedLaneWiseLoops(plan);
  splitClampedLoads(plan);

  SmallVector<MemoryAccess, 0> accesses = recogniseAccesses(plan);
  shapeTiles(plan, accesses, registers);
  DependenceCheck check(plan, accesses, allowsTests);
  check.refuseUnsafeLoops();
  plan.updateVariation();
  findAddressing(plan);
  unrollShortLoops(plan, registers);
  for (auto &[op, loop] : llvm::reverse(plan.loops))
    if (registers.interleaves && loop.isVector())
      check.interleave(
          op, chooseInterleaving(plan, cast<scf::ForOp>(op), registers));
  check.findCollisions();
  findInteriors(plan);
  plan.updateVariation();
  shearTiles(plan, accesses);
  plan.updateVariation();
  return plan;
}
