#include "passes/VectorizeLoops/Updates.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/Dependence.h"
#include "lib/Analysis/IntegerSystem.h"
#include "passes/VectorizeLoops/Nest.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

namespace {
/// A load and a later store of one element in one block, with no write to that
/// element between them.
struct Update {
  memref::LoadOp load;
  memref::StoreOp store;
  Address address;
  /// What that rests on.
  RuntimeTest assumed;
};

class UpdateFinder {
public:
  UpdateFinder(Operation *scope, IndexAnalysis &analysis, bool allowsTests)
      : scope(scope), analysis(analysis), allowsTests(allowsTests) {}

  std::optional<Update> endingAt(memref::StoreOp store) {
    Update update{nullptr, store, addressOf(store), {}};
    if (!AccessOperands::of(store) ||
        !isElementType(store.getValue().getType()))
      return std::nullopt;
    for (Operation *op = store->getPrevNode(); op; op = op->getPrevNode()) {
      update.load = dyn_cast<memref::LoadOp>(op);
      if (update.load && AccessOperands::of(op) &&
          addressOf(op) == update.address)
        return update;
      if (mayTouch(op, update, /*writesOnly=*/true))
        break;
    }
    return std::nullopt;
  }

  /// Whether anything under `root` but the update itself may touch its element.
  bool mayTouch(Operation *root, Update &update, bool writesOnly) {
    auto visit = [&](Operation *op) {
      bool matters = AccessOperands::of(op) && op != update.load &&
                     op != update.store &&
                     !(writesOnly && isa<memref::LoadOp>(op));
      bool touches =
          matters ? !isApart(addressOf(op), update) : hasOtherEffects(op);
      return touches ? WalkResult::interrupt() : WalkResult::advance();
    };
    return root->walk(visit).wasInterrupted();
  }

private:
  Address addressOf(Operation *op) {
    std::optional<AccessOperands> operands = AccessOperands::of(op);
    if (!operands)
      return {};
    return Address::resolve(analysis, operands->memref->get(),
                            operands->indices.getAsOperandRange());
  }

  bool isApart(const Address &other, Update &update) {
    const Address &own = update.address;
    if (!mayOverlap(own.buffer, other.buffer))
      return true;
    if (allowsTests && canTestOverlap(own.buffer, other.buffer, scope)) {
      update.assumed.requireApart(own.buffer, other.buffer);
      return true;
    }
    if (own.buffer != other.buffer || own.mayWrap || other.mayWrap)
      return false;
    return llvm::any_of(
        differencesBetween(analysis, own, other, std::identity()),
        cannotBeZero);
  }

  Operation *scope;
  IndexAnalysis &analysis;
  bool allowsTests;
};
} // namespace

template <typename Op>
static SmallVector<Op> collect(Operation *scope) {
  SmallVector<Op> ops;
  walkNest(scope, [&](Operation *op) {
    if (auto found = dyn_cast<Op>(op))
      ops.push_back(found);
  });
  return ops;
}

/// The loops directly round the update that it can leave, innermost first.
static SmallVector<scf::ForOp> loopsToLeave(UpdateFinder &finder,
                                            Update &update) {
  SmallVector<Value> needed(update.store->getOperands().drop_front());
  SmallVector<scf::ForOp> loops;
  auto loop = dyn_cast<scf::ForOp>(update.store->getParentOp());
  for (; loop; loop = dyn_cast<scf::ForOp>(loop->getParentOp())) {
    Update wider = update;
    if (llvm::any_of(
            needed,
            [&](Value value) { return isDefinedInside(value, loop); }) ||
        finder.mayTouch(loop, wider, /*writesOnly=*/false))
      break;
    update = wider;
    needed.push_back(loop.getUpperBound());
    loops.push_back(loop);
  }
  return loops;
}

/// Makes `loops`, outermost first, carry `start` in place of the element.
static Value carryThrough(ArrayRef<scf::ForOp> loops, Value start,
                          Update &update) {
  if (loops.empty()) {
    update.load.replaceAllUsesWith(start);
    return update.store.getValue();
  }
  scf::ForOp loop = loops.front();
  IRRewriter rewriter(loop);
  auto yieldSame = [](OpBuilder &, Location, ArrayRef<BlockArgument> running) {
    return SmallVector<Value>{running.front()};
  };
  std::optional<RequestedDim> requested = RequestedDim::of(loop);
  loop = cast<scf::ForOp>(
      **loop.replaceWithAdditionalYields(rewriter, start, false, yieldSame));
  if (requested)
    requested->attachTo(loop);
  BlockArgument running = loop.getRegionIterArgs().back();
  Value next = carryThrough(loops.drop_front(), running, update);
  loop.getTiedLoopYieldedValue(running)->set(next);
  return loop.getResults().back();
}

static void promote(Update &update, SmallVector<scf::ForOp> loops) {
  std::reverse(loops.begin(), loops.end());
  SmallVector<Value> tripCounts = llvm::map_to_vector(
      loops, [](scf::ForOp loop) -> Value { return loop.getUpperBound(); });
  OpBuilder builder(loops.front());
  auto load = memref::LoadOp::create(builder, update.load.getLoc(),
                                     update.store.getMemref(),
                                     update.store.getIndices());
  Value result = carryThrough(loops, load, update);
  update.load.erase();
  update.store.getValueMutable().set(result);
  update.store->moveAfter(result.getDefiningOp());

  // A reduction needs the old value only afterwards. The load and the store
  // then stay together, and are an accumulation to the loops further out.
  auto outcome = isolateReduction(load, update.store.getValueMutable());
  auto *reduction = std::get_if<Reduction>(&outcome);
  if (!reduction)
    guardByTripCounts(load, tripCounts);
  guardByTripCounts(update.store, tripCounts);
  if (reduction) {
    load->moveBefore(update.store);
    reduction->combiner->moveBefore(update.store);
  }
}

void vectorize::promoteUpdates(Operation *scope, RuntimeTest *test) {
  for (memref::StoreOp store : collect<memref::StoreOp>(scope)) {
    IndexAnalysis analysis;
    UpdateFinder finder(scope, analysis, test != nullptr);
    auto loop = dyn_cast<scf::ForOp>(store->getParentOp());
    if (!loop || llvm::any_of(store.getIndices(), [&](Value index) {
          return isDefinedInside(index, loop);
        }))
      continue;
    std::optional<Update> update = finder.endingAt(store);
    SmallVector<scf::ForOp> loops;
    if (update)
      loops = loopsToLeave(finder, *update);
    if (loops.empty())
      continue;
    if (test)
      test->require(update->assumed);
    promote(*update, loops);
  }
}

Updates vectorize::recogniseUpdates(Operation *scope, RuntimeTest *test) {
  Updates updates;
  IndexAnalysis analysis;
  UpdateFinder finder(scope, analysis, test != nullptr);
  for (memref::StoreOp store : collect<memref::StoreOp>(scope)) {
    std::optional<Update> update = finder.endingAt(store);
    if (!update)
      continue;
    auto outcome = isolateReduction(update->load, store.getValueMutable());
    if (auto *reduction = std::get_if<Reduction>(&outcome)) {
      updates.accumulations[store] = {reduction->kind, reduction->flags,
                                      update->load, reduction->combiner};
      if (test)
        test->require(update->assumed);
    } else if (std::get<NotAReduction>(outcome) == NotAReduction::KeepsOrder) {
      updates.orderedSums.insert(store);
    }
  }
  for (memref::AtomicRMWOp atomic : collect<memref::AtomicRMWOp>(scope)) {
    std::optional<CombiningKind> kind = combiningKindOf(atomic.getKind());
    if (!kind || !atomic.use_empty())
      continue;
    updates.accumulations[atomic] = {*kind, arith::FastMathFlags::none};
    if (!isReorderable(*kind, atomic.getType(), arith::FastMathFlags::none))
      updates.orderedSums.insert(atomic);
  }
  return updates;
}
