#include "passes/RequestLanes/Candidates.h"

#include "lib/Analysis/Dependence.h"
#include "lib/IR/Requests.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::request;

static bool isLoop(Operation *op) {
  return isa<scf::ForOp, scf::ParallelOp>(op);
}

static Operation *enclosingLoop(Operation *op) {
  do
    op = op->getParentOp();
  while (op && !isLoop(op));
  return op;
}

static bool isScalarWithoutRequest(Operation *loop) {
  WalkResult result = loop->walk([](Operation *op) {
    bool hasVector =
        llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>);
    return hasVector || hasRequest(op) ? WalkResult::interrupt()
                                       : WalkResult::advance();
  });
  return !result.wasInterrupted() && !containsOtherEffects(loop);
}

/// A request round a launch would take its threads away.
static bool isLaunch(Operation *loop) {
  return isa<scf::ParallelOp>(loop) &&
         !loop->getParentOfType<scf::ParallelOp>();
}

SmallVector<Nest> request::findNests(Operation *root) {
  SmallVector<Operation *> loops;
  DenseMap<Operation *, int> children;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isLoop(op))
      ++children[enclosingLoop(op)];
    if (hasRequest(op) || isa<gpu::GPUFuncOp>(op))
      return WalkResult::skip();
    if (isLoop(op))
      loops.push_back(op);
    return WalkResult::advance();
  });

  SmallVector<Nest> nests;
  for (Operation *loop : loops) {
    if (children.lookup(loop) != 0 || !isScalarWithoutRequest(loop))
      continue;
    Nest &nest = nests.emplace_back(Nest{loop});
    while (!isLaunch(nest.back())) {
      Operation *outer = enclosingLoop(nest.back());
      if (!outer || children[outer] != 1 || !isScalarWithoutRequest(outer))
        break;
      nest.push_back(outer);
    }
  }
  return nests;
}

/// How `updated` combines `old` with something else, if in any order will do.
static std::optional<CombiningKind> reorderableUpdate(Value old,
                                                      Value updated) {
  if (!old.hasOneUse())
    return std::nullopt;
  Operation *op = *old.user_begin();
  if (updated.getDefiningOp() != op)
    return std::nullopt;
  if (auto inner = dyn_cast<scf::ForOp>(op)) {
    BlockArgument carried = inner.getTiedLoopRegionIterArg(&*old.use_begin());
    if (!carried || inner.getTiedLoopResult(carried) != updated)
      return std::nullopt;
    return reorderableUpdate(carried,
                             inner.getTiedLoopYieldedValue(carried)->get());
  }
  return reorderableKindOf(op);
}

static void markAccumulations(MutableArrayRef<MemoryAccess> accesses) {
  DenseMap<Operation *, MemoryAccess *> loads;
  for (MemoryAccess &access : accesses) {
    if (!access.writes)
      loads[access.op] = &access;
    auto store = dyn_cast<memref::StoreOp>(access.op);
    Operation *update = store ? store.getValue().getDefiningOp() : nullptr;
    if (!update)
      continue;
    for (Value old : update->getOperands())
      if (MemoryAccess *load = loads.lookup(old.getDefiningOp());
          load && load->address == access.address)
        load->commutesAs = access.commutesAs =
            reorderableUpdate(old, store.getValue());
  }
}

static bool mayRunSideBySide(IndexAnalysis &analysis, scf::ForOp loop) {
  for (auto [old, updated] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues()))
    if (!reorderableUpdate(old, updated))
      return false;
  SmallVector<MemoryAccess, 0> accesses = collectAccesses(analysis, loop);
  markAccumulations(accesses);
  RuntimeTest test;
  return !DependenceAnalysis(analysis, loop, accesses).findCarried(loop, &test);
}

static std::optional<int64_t>
boundTripCount(IndexAnalysis &analysis, Value lower, Value upper, Value step) {
  if (!upper.getType().isIndex())
    return std::nullopt;
  Interval first = analysis.range(lower), end = analysis.range(upper);
  int64_t distance = 0;
  if (llvm::SubOverflow(end.max, first.min, distance) ||
      distance > maxLanesInNest)
    return std::nullopt;
  return llvm::divideCeilSigned(distance,
                                std::max<int64_t>(analysis.range(step).min, 1));
}

SmallVector<Candidate> request::findCandidates(const Nest &nest) {
  IndexAnalysis analysis;
  SmallVector<Candidate> candidates;
  auto add = [&](Operation *loop, unsigned dimension, Value lower, Value upper,
                 Value step) {
    std::optional<int64_t> trips = boundTripCount(analysis, lower, upper, step);
    // A longer step walks tiles, whose insides are the loops to vectorize.
    bool walksTiles = loop != nest.front() && !isOneInteger(step);
    if (trips.value_or(2) > 1 && !walksTiles)
      candidates.push_back(
          {loop, dimension, loop->getRegion(0).getArgument(dimension), trips});
  };
  for (Operation *op : nest) {
    if (auto loop = dyn_cast<scf::ParallelOp>(op)) {
      for (unsigned k : llvm::reverse(llvm::seq(loop.getNumLoops())))
        add(op, k, loop.getLowerBound()[k], loop.getUpperBound()[k],
            loop.getStep()[k]);
    } else if (auto serial = cast<scf::ForOp>(op);
               mayRunSideBySide(analysis, serial)) {
      add(op, 0, serial.getLowerBound(), serial.getUpperBound(),
          serial.getStep());
    }
  }
  return candidates;
}
