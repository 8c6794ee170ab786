// Gives one form to what an iteration hands to the next: a carried value, and
// only where it cannot be computed from the counter.

#include "lib/Transforms/Normalize/Normalize.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Combiners.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

static constexpr StringLiteral forwardedTag = "forwarded";

std::optional<ForwardedStore> multiramp::forwardedStoreOf(Value start) {
  auto fused = dyn_cast<FusedLocWith<StringAttr>>(start.getLoc());
  if (!fused || fused.getMetadata() != forwardedTag)
    return std::nullopt;
  return ForwardedStore{fused.getLocations().front(),
                        fused.getLocations().back()};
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
  if (stores.empty() || containsOtherEffects(loop))
    return loop;
  IndexAnalysis analysis;
  IRRewriter rewriter(loop);
  SmallVector<Value> loaded, starts, stored;
  for (memref::LoadOp load : loop.getOps<memref::LoadOp>()) {
    if (!AccessOperands::of(load) || !isElementType(load.getType()) ||
        isGuarded(load))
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
  loop = addCarriedValues(
      rewriter, loop, starts,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) { return stored; });
  for (auto [value, running] : llvm::zip_equal(
           loaded, loop.getRegionIterArgs().take_back(loaded.size())))
    rewriter.replaceOp(value.getDefiningOp(), running);
  return loop;
}

/// An integer that grows by the same amount each time is a function of the
/// counter.
static bool closeInduction(scf::ForOp loop, BlockArgument running) {
  // From the last step back to the first.
  SmallVector<std::pair<Operation *, Value>> steps;
  for (Value value = loop.getTiedLoopYieldedValue(running)->get();
       value != running;) {
    Operation *op = value.getDefiningOp();
    if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op))
      return false;
    unsigned fixed =
        isa<arith::SubIOp>(op) || isDefinedInside(op->getOperand(0), loop);
    if (isDefinedInside(op->getOperand(fixed), loop))
      return false;
    steps.emplace_back(op, op->getOperand(fixed));
    value = op->getOperand(1 - fixed);
  }
  if (steps.empty())
    return false;

  OpBuilder builder(loop);
  Location loc = steps.front().first->getLoc();
  Value increment =
      createIdentity(builder, loc, CombiningKind::ADD, running.getType());
  for (auto [op, amount] : steps)
    increment =
        isa<arith::AddIOp>(op)
            ? builder.createOrFold<arith::AddIOp>(loc, amount, increment)
            : builder.createOrFold<arith::SubIOp>(loc, increment, amount);
  auto after = [&](Value count) -> Value {
    if (!running.getType().isIndex())
      count =
          arith::IndexCastOp::create(builder, loc, running.getType(), count);
    Value growth = arith::MulIOp::create(builder, loc, count, increment);
    return arith::AddIOp::create(builder, loc,
                                 loop.getTiedLoopInit(running)->get(), growth);
  };
  loop.getTiedLoopResult(running).replaceAllUsesWith(
      after(builder.createOrFold<arith::MaxSIOp>(loc, loop.getUpperBound(),
                                                 loop.getLowerBound())));
  builder.setInsertionPointToStart(loop.getBody());
  running.replaceAllUsesWith(after(loop.getInductionVar()));
  return true;
}

static bool simplifyCarriedValues(scf::ForOp loop) {
  bool changed = false;
  for (BlockArgument running : loop.getRegionIterArgs()) {
    if (isElementType(running.getType()) && !isParallel(loop))
      changed |= closeInduction(loop, running);
    if (running.use_empty() && loop.getTiedLoopResult(running).use_empty())
      loop.getTiedLoopYieldedValue(running)->set(running);
  }
  IRRewriter rewriter(loop);
  return succeeded(dropUnchangedValues(loop, rewriter)) || changed;
}

bool multiramp::normalizeCarriedValues(Operation *scope) {
  SmallVector<scf::ForOp> loops = collectInNest<scf::ForOp>(scope);
  bool changed = false;
  for (scf::ForOp loop : llvm::reverse(loops)) {
    if (!isParallel(loop))
      loop = forwardStores(loop, changed);
    changed |= simplifyCarriedValues(loop);
  }
  return changed;
}
