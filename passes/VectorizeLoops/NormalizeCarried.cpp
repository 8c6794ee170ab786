// What one iteration hands to the next, in memory or in a carried value, keeps
// a loop scalar unless it is a reduction. These rewrites compute it from the
// counter where they can.

#include "passes/VectorizeLoops/Normalize.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/MemoryAccess.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

static constexpr StringLiteral forwardedTag = "forwarded";
/// The most ops that are run again, for the iteration before.
static constexpr size_t maxRecomputedOps = 16;

std::optional<ForwardedStore> vectorize::forwardedStoreOf(Value start) {
  auto fused = dyn_cast<FusedLocWith<StringAttr>>(start.getLoc());
  if (!fused || fused.getMetadata() != forwardedTag)
    return std::nullopt;
  return ForwardedStore{fused.getLocations().front(),
                        fused.getLocations().back()};
}

static int64_t countWrites(scf::ForOp loop, Value memref) {
  int64_t writes = 0;
  loop.walk([&](Operation *op) {
    std::optional<AccessOperands> access = AccessOperands::of(op);
    if (access && !isa<memref::LoadOp>(op))
      writes += mayOverlap(access->memref->get(), memref);
  });
  return writes;
}

/// If `load` reads what a store after it wrote in the iteration before, gives
/// that store, and the address of the first iteration's load.
static std::pair<memref::StoreOp, Address>
findPreviousStore(IndexAnalysis &analysis, scf::ForOp loop, memref::LoadOp load,
                  ArrayRef<memref::StoreOp> stores) {
  Symbol counter = analysis.variableFor(loop.getInductionVar());
  auto at = [&](Address address, const Polynomial &iteration) {
    for (Polynomial &subscript : address.subscripts)
      subscript = subscript.substitute([&](const Symbol &variable) {
        return variable == counter ? iteration : Polynomial(variable);
      });
    return address;
  };
  auto moves = [&](const Polynomial &subscript) {
    return !subscript.isValid() ||
           subscript.mentions([&](const Symbol &variable) {
             return isDefinedInside(analysis.sourceOf(variable), loop);
           });
  };
  Address read =
      Address::resolve(analysis, load.getMemref(), load.getIndices());
  Address first = at(read, 0);
  if (read.isLinear || read.mayWrap || read == first ||
      isDefinedInside(read.buffer, loop) ||
      llvm::any_of(first.subscripts, moves))
    return {};
  Address next = at(read, Polynomial(counter) + 1);
  for (memref::StoreOp store : stores)
    if (load->isBeforeInBlock(store) && AccessOperands::of(store) &&
        Address::resolve(analysis, store.getMemref(), store.getIndices()) ==
            next &&
        countWrites(loop, read.buffer) == 1)
      return {store, first};
  return {};
}

/// Carries what an iteration stores to the load of the next one.
static scf::ForOp forwardStores(scf::ForOp loop, bool &changed) {
  auto stores = llvm::to_vector(loop.getOps<memref::StoreOp>());
  std::optional<RequestedDim> requested = RequestedDim::of(loop);
  if (stores.empty() || (requested && requested->isParallel) ||
      containsOtherEffects(loop))
    return loop;
  IndexAnalysis analysis;
  IRRewriter rewriter(loop);
  SmallVector<Value> loaded, starts, stored;
  for (memref::LoadOp load : loop.getOps<memref::LoadOp>()) {
    if (!AccessOperands::of(load) || !isElementType(load.getType()))
      continue;
    auto [store, first] = findPreviousStore(analysis, loop, load, stores);
    if (!store)
      continue;
    Location loc = load.getLoc();
    auto start = memref::LoadOp::create(
        rewriter, loc, first.buffer,
        llvm::map_to_vector(first.subscripts, [&](const Polynomial &subscript) {
          return analysis.materialize(rewriter, loc, subscript);
        }));
    Operation *guarded = guardByTripCounts(start, loop.getUpperBound());
    guarded->setLoc(rewriter.getFusedLoc({loc, store.getLoc()},
                                         rewriter.getStringAttr(forwardedTag)));
    loaded.push_back(load);
    starts.push_back(guarded->getResult(0));
    stored.push_back(store.getValue());
  }
  if (loaded.empty())
    return loop;
  changed = true;
  loop = cast<scf::ForOp>(**loop.replaceWithAdditionalYields(
      rewriter, starts, false,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) { return stored; }));
  if (requested)
    requested->attachTo(loop);
  for (auto [value, running] : llvm::zip_equal(
           loaded, loop.getRegionIterArgs().take_back(loaded.size())))
    rewriter.replaceOp(value.getDefiningOp(), running);
  return loop;
}

/// An integer that grows by the same amount each time is a function of the
/// counter.
static bool closeInduction(scf::ForOp loop, BlockArgument running) {
  OpOperand *yielded = loop.getTiedLoopYieldedValue(running);
  auto add = yielded->get().getDefiningOp<arith::AddIOp>();
  if (!add || !llvm::is_contained(add->getOperands(), running))
    return false;
  Value increment = add.getLhs() == running ? add.getRhs() : add.getLhs();
  if (isDefinedInside(increment, loop))
    return false;
  OpBuilder builder(loop);
  Location loc = add.getLoc();
  auto after = [&](Value count) -> Value {
    if (!running.getType().isIndex())
      count =
          arith::IndexCastOp::create(builder, loc, running.getType(), count);
    return arith::AddIOp::create(
        builder, loc, loop.getTiedLoopInit(running)->get(),
        arith::MulIOp::create(builder, loc, count, increment));
  };
  loop.getTiedLoopResult(running).replaceAllUsesWith(
      after(builder.createOrFold<arith::MaxSIOp>(loc, loop.getUpperBound(),
                                                 loop.getLowerBound())));
  builder.setInsertionPointToStart(loop.getBody());
  running.replaceAllUsesWith(after(loop.getInductionVar()));
  return true;
}

/// The ops of the body that give `value`, in order, if running them again in a
/// later iteration gives the same.
static std::optional<SmallVector<Operation *>>
repeatableOpsBehind(Value value, scf::ForOp loop) {
  SetVector<Operation *> ops;
  auto require = [&](Value needed) {
    if (needed.getParentBlock() != loop.getBody())
      return true;
    if (Operation *op = needed.getDefiningOp())
      ops.insert(op);
    return !isa<BlockArgument>(needed) || needed == loop.getInductionVar();
  };
  auto isRepeatable = [&](Operation *op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    bool gives = load ? countWrites(loop, load.getMemref()) == 0
                      : isa<scf::IfOp>(op) || (op->getNumRegions() == 0 &&
                                               isMemoryEffectFree(op));
    return gives && llvm::all_of(op->getOperands(), require)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  if (!require(value))
    return std::nullopt;
  for (size_t next = 0; next < ops.size(); ++next)
    if (next == maxRecomputedOps ||
        ops[next]->walk(isRepeatable).wasInterrupted())
      return std::nullopt;
  SmallVector<Operation *> ordered = llvm::to_vector(ops);
  llvm::sort(ordered, std::mem_fn(&Operation::isBeforeInBlock));
  return ordered;
}

/// A value that the iteration before computed from no carried value can be
/// computed again.
static bool recomputePrevious(scf::ForOp loop, BlockArgument running) {
  Value next = loop.getTiedLoopYieldedValue(running)->get();
  std::optional<SmallVector<Operation *>> ops = repeatableOpsBehind(next, loop);
  if (!ops || containsOtherEffects(loop))
    return false;
  auto builder = OpBuilder::atBlockBegin(loop.getBody());
  Location loc = next.getLoc();
  Value counter = loop.getInductionVar(), one = loop.getStep();
  auto previous = scf::IfOp::create(
      builder, loc,
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::sge, counter,
                            one),
      [&](OpBuilder &inner, Location) {
        IRMapping copies;
        copies.map(counter,
                   arith::SubIOp::create(inner, loc, counter, one).getResult());
        for (Operation *op : *ops)
          inner.clone(*op, copies);
        scf::YieldOp::create(inner, loc, copies.lookupOrDefault(next));
      },
      [&](OpBuilder &inner, Location) {
        scf::YieldOp::create(inner, loc, loop.getTiedLoopInit(running)->get());
      });
  running.replaceAllUsesWith(previous.getResult(0));
  return true;
}

/// A carried value that no iteration reads ends as that of the last one. That
/// is a reduction: the `or` of its bits with zeros from all the others.
static void reduceLastValue(scf::ForOp loop, BlockArgument running) {
  Type type = running.getType();
  OpOperand &start = *loop.getTiedLoopInit(running),
            &next = *loop.getTiedLoopYieldedValue(running);
  Value result = loop.getTiedLoopResult(running), trips = loop.getUpperBound();
  Location loc = next.get().getLoc();
  OpBuilder builder(loop);
  Type bits = isa<FloatType>(type)
                  ? builder.getIntegerType(type.getIntOrFloatBitWidth())
                  : type;
  Value zero = createIdentity(builder, loc, CombiningKind::OR, bits);
  auto onlyIf = [&](arith::CmpIPredicate predicate, Value lhs, Value rhs,
                    Value value) {
    if (bits != type)
      value = arith::BitcastOp::create(builder, loc, bits, value);
    return arith::SelectOp::create(
        builder, loc, arith::CmpIOp::create(builder, loc, predicate, lhs, rhs),
        value, zero);
  };
  start.set(
      onlyIf(arith::CmpIPredicate::slt, trips, loop.getStep(), start.get()));
  running.setType(bits);
  result.setType(bits);

  builder.setInsertionPoint(next.getOwner());
  Value count = arith::AddIOp::create(builder, loc, loop.getInductionVar(),
                                      loop.getStep());
  next.set(arith::OrIOp::create(
      builder, loc, running,
      onlyIf(arith::CmpIPredicate::eq, count, trips, next.get())));
  if (bits == type)
    return;
  builder.setInsertionPointAfter(loop);
  auto restored = arith::BitcastOp::create(builder, loc, type, result);
  result.replaceAllUsesExcept(restored, restored);
}

/// Whether `loop` has `running` as more than a value that it passes on.
static bool isLive(scf::ForOp loop, BlockArgument running) {
  return isElementType(running.getType()) &&
         loop.getTiedLoopYieldedValue(running)->get() != running;
}

static bool normalizeCarriedValues(scf::ForOp loop) {
  std::optional<RequestedDim> requested = RequestedDim::of(loop);
  bool wantsLanes = requested && requested->lanes > 1, changed = false;
  // One value may be the one before another, as in a sliding window.
  for (bool progress = true; std::exchange(progress, false);)
    for (BlockArgument running : loop.getRegionIterArgs())
      if (isLive(loop, running) && !running.use_empty() &&
          (closeInduction(loop, running) ||
           (wantsLanes && recomputePrevious(loop, running))))
        progress = changed = true;

  for (BlockArgument running : loop.getRegionIterArgs()) {
    if (!isLive(loop, running) || !running.use_empty())
      continue;
    if (loop.getTiedLoopResult(running).use_empty())
      loop.getTiedLoopYieldedValue(running)->set(running);
    else if (wantsLanes)
      reduceLastValue(loop, running);
    changed = true;
  }
  return changed;
}

bool vectorize::normalizeCarried(Operation *scope) {
  SmallVector<scf::ForOp> loops;
  walkNest(scope, [&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      loops.push_back(loop);
  });
  bool changed = false;
  for (scf::ForOp loop : llvm::reverse(loops)) {
    loop = forwardStores(loop, changed);
    changed |= normalizeCarriedValues(loop);
  }
  return changed;
}
