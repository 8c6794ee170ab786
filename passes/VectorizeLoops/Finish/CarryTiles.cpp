#include "passes/VectorizeLoops/Finish/CarryTiles.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "lib/Transforms/Rules/SplitAccumulation.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace multiramp;

/// The ops in `loop` that may touch the memory of `access`, or nothing if some
/// effect is unknown.
static std::optional<SmallVector<Operation *>>
opsTouching(scf::ForOp loop, AccessOpInterface access) {
  SmallVector<Operation *> found;
  WalkResult result = loop.walk([&](Operation *op) {
    Value memref;
    if (auto lanes = dyn_cast<AccessOpInterface>(op))
      memref = lanes.getMemref();
    else if (std::optional<AccessOperands> scalar = AccessOperands::of(op))
      memref = scalar->memref->get();
    else if (hasOtherEffects(op))
      return WalkResult::interrupt();
    if (memref && mayOverlap(memref, access.getMemref()))
      found.push_back(op);
    return WalkResult::advance();
  });
  return result.wasInterrupted() ? std::nullopt : std::optional(found);
}

static bool staysPut(IndexAnalysis &analysis, const RampAccess &access,
                     Value memref, scf::ForOp loop) {
  auto moves = [&](const Polynomial &value) {
    return value.mentions([&](const Symbol &variable) {
      return isDefinedInside(analysis.sourceOf(variable), loop);
    });
  };
  return !isDefinedInside(memref, loop) &&
         llvm::none_of(access.subscripts, [&](const MultiRamp &ramp) {
           return moves(ramp.base()) ||
                  llvm::any_of(ramp.dims(), [&](const Dimension &dim) {
                    return moves(dim.stride);
                  });
         });
}

/// Puts `loop` under a branch that is taken if it has an iteration, and leaves
/// the rewriter before the loop.
static void guardAgainstNoTrips(PatternRewriter &rewriter, scf::ForOp loop) {
  Location loc = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  Value runs = rewriter.createOrFold<arith::CmpIOp>(
      loc,
      loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                            : arith::CmpIPredicate::slt,
      loop.getLowerBound(), loop.getUpperBound());
  auto guard = scf::IfOp::create(rewriter, loc, loop.getResultTypes(), runs,
                                 /*addThenBlock=*/true, /*addElseBlock=*/true);
  rewriter.replaceAllOpUsesWith(loop, guard);
  rewriter.setInsertionPointToStart(guard.elseBlock());
  scf::YieldOp::create(rewriter, loc, loop.getInitArgs());
  rewriter.setInsertionPointToStart(guard.thenBlock());
  rewriter.moveOpBefore(loop,
                        scf::YieldOp::create(rewriter, loc, loop.getResults()));
  rewriter.setInsertionPoint(loop);
}

/// Gives `loop` one more carried value, and leaves the rewriter after it.
static Value carry(PatternRewriter &rewriter, scf::ForOp loop, Value start,
                   function_ref<Value(Value)> advance) {
  auto yield = [&](OpBuilder &, Location, ArrayRef<BlockArgument> running) {
    return SmallVector<Value>{advance(running.front())};
  };
  scf::ForOp wider = addCarriedValues(rewriter, loop, start, yield);
  rewriter.setInsertionPointAfter(wider);
  return wider->getResults().back();
}

static LogicalResult carryAccumulation(AccumulateOp sum,
                                       PatternRewriter &rewriter) {
  auto loop = dyn_cast<scf::ForOp>(sum->getParentOp());
  if (!loop || sum.getAtomic())
    return failure();
  IndexAnalysis analysis;
  std::optional<SplitAccumulation> split = SplitAccumulation::of(analysis, sum);
  if (!split ||
      !staysPut(analysis, split->getAccess(), sum.getMemref(), loop) ||
      opsTouching(loop, sum) != SmallVector<Operation *>{sum})
    return failure();
  guardAgainstNoTrips(rewriter, loop);
  Value totals =
      carry(rewriter, loop, split->createStart(rewriter), [&](Value running) {
        return split->createTotals(rewriter, running);
      });
  split->createAccumulation(rewriter, totals);
  rewriter.eraseOp(sum);
  return success();
}

static LogicalResult carryUpdate(StoreOp store, PatternRewriter &rewriter) {
  auto loop = dyn_cast<scf::ForOp>(store->getParentOp());
  // The load would move ahead of the checks.
  if (!loop || store.getMask() || containsOp<CheckOp>(loop))
    return failure();
  IndexAnalysis analysis;
  VectorType type = store.getVectorType();
  Value memref = store.getMemref();
  FailureOr<RampAccess> tile = RampAccess::of(analysis, store, type.getShape());
  if (failed(tile) || !llvm::equal(tile->shape, type.getShape()) ||
      !staysPut(analysis, *tile, memref, loop) || !tile->hasDistinctLanes())
    return failure();
  SmallVector<Operation *> users =
      opsTouching(loop, store).value_or(SmallVector<Operation *>());
  auto load = users.size() == 2 ? dyn_cast<LoadOp>(users.front()) : nullptr;
  if (!load || load->getBlock() != store->getBlock() || load.getMask() ||
      load.getMemref() != memref ||
      !llvm::equal(load.getSubscripts(), store.getSubscripts()) ||
      load.getType() != type)
    return failure();

  guardAgainstNoTrips(rewriter, loop);
  SmallVector<Value> subscripts =
      tile->materialize(analysis, rewriter, store.getLoc(),
                        llvm::to_vector(llvm::seq(type.getRank())));
  Value first = LoadOp::create(rewriter, load.getLoc(), type, memref,
                               subscripts, Value());
  Value running;
  Value last = carry(rewriter, loop, first, [&](Value carried) {
    running = carried;
    return store.getValue();
  });
  StoreOp::create(rewriter, store.getLoc(), last, memref, subscripts, Value());
  rewriter.replaceOp(load, running);
  rewriter.eraseOp(store);
  return success();
}

/// `access` in the iteration in which the counter of `loop` is `counter`.
static RampAccess accessAt(IndexAnalysis &analysis, RampAccess access,
                           scf::ForOp loop, const Polynomial &counter) {
  Symbol own = analysis.variableFor(loop.getInductionVar());
  for (MultiRamp &ramp : access.subscripts)
    ramp = MultiRamp(ramp.base().substitute([&](const Symbol &variable) {
      return variable == own ? counter : Polynomial(variable);
    }),
                     ramp.dims());
  return access;
}

/// Hands a stored tile to the next iteration's load of it, which would
/// otherwise wait for the store.
static LogicalResult carryToNextTile(StoreOp store, PatternRewriter &rewriter) {
  auto loop = dyn_cast<scf::ForOp>(store->getParentOp());
  if (!loop || store.getMask() || containsOp<CheckOp>(loop))
    return failure();
  VectorType type = store.getVectorType();
  Value memref = store.getMemref();
  SmallVector<Operation *> users =
      opsTouching(loop, store).value_or(SmallVector<Operation *>());
  auto load = users.size() == 2 ? dyn_cast<LoadOp>(users.front()) : nullptr;
  if (!load || load->getBlock() != store->getBlock() || load.getMask() ||
      load.getMemref() != memref || load.getType() != type)
    return failure();

  IndexAnalysis analysis;
  FailureOr<RampAccess> stored =
      RampAccess::of(analysis, store, type.getShape());
  FailureOr<RampAccess> loaded =
      RampAccess::of(analysis, load, type.getShape());
  if (failed(stored) || failed(loaded) || !stored->hasDistinctLanes() ||
      !llvm::equal(loaded->shape, type.getShape()))
    return failure();
  Polynomial counter = analysis.variableFor(loop.getInductionVar());
  Polynomial next = counter + analysis.polynomial(loop.getStep());
  RampAccess first = accessAt(analysis, *loaded, loop,
                              analysis.polynomial(loop.getLowerBound()));
  if (!staysPut(analysis, first, memref, loop) ||
      llvm::any_of(
          stored->subscripts,
          [](const MultiRamp &ramp) { return !ramp.base().isValid(); }) ||
      accessAt(analysis, *loaded, loop, next).subscripts != stored->subscripts)
    return failure();

  guardAgainstNoTrips(rewriter, loop);
  SmallVector<Value> subscripts =
      first.materialize(analysis, rewriter, load.getLoc(),
                        llvm::to_vector(llvm::seq(type.getRank())));
  Value start = LoadOp::create(rewriter, load.getLoc(), type, memref,
                               subscripts, Value());
  Value running;
  carry(rewriter, loop, start, [&](Value carried) {
    running = carried;
    return store.getValue();
  });
  rewriter.replaceOp(load, running);
  return success();
}

void vectorize::populateCarryRules(RewritePatternSet &rules) {
  rules.add(carryAccumulation);
  rules.add(carryUpdate, /*benefit=*/2);
  rules.add(carryToNextTile);
}
