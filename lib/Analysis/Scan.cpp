#include "lib/Analysis/Scan.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;

/// The values of the loop that `roots` are computed from, and the conditions
/// under which they are. An inner loop needs all of its inputs.
static SetVector<Value> valuesBehind(ValueRange roots, scf::ForOp loop) {
  SetVector<Value> values;
  auto add = [&](ValueRange more) {
    for (Value value : more)
      if (isDefinedInside(value, loop))
        values.insert(value);
  };
  add(roots);
  for (size_t next = 0; next < values.size(); ++next) {
    auto result = dyn_cast<OpResult>(values[next]);
    if (!result)
      continue;
    auto branch = dyn_cast<scf::IfOp>(result.getOwner());
    if (!branch) {
      add(inputsOf(result.getOwner()));
      continue;
    }
    add(branch.getCondition());
    add(branch.thenYield().getOperand(result.getResultNumber()));
    add(branch.elseYield().getOperand(result.getResultNumber()));
  }
  return values;
}

/// Whether `check` could be what keeps one of `ops` from faulting: it runs
/// before that op on every path.
static bool mayGuard(Operation *check, const DenseMap<Operation *, int> &order,
                     ArrayRef<Operation *> ops) {
  return llvm::any_of(ops, [&](Operation *op) {
    return order.lookup(op) > order.lookup(check) &&
           check->getParentRegion()->isAncestor(op->getParentRegion()) &&
           !isSafeToSpeculate(op) && !isa<scf::IfOp>(op);
  });
}

namespace {

class LateOpFinder {
public:
  LateOpFinder(scf::ForOp loop, BlockArgument running, Operation *firstReader)
      : loop(loop), running(running) {
    for (Operation *op = firstReader; op; op = op->getNextNode())
      op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
        order[inner] = static_cast<int>(late.size());
        late.push_back(inner);
      });
  }

  /// Fills in the late ops of `scan`. False if they cannot run earlier.
  bool find(Value next, Scan &scan);

private:
  bool require(ValueRange values, bool mayReadRunning);
  bool requireChecks();
  bool findCrossedWrites(memref::LoadOp load, Scan &scan);

  scf::ForOp loop;
  BlockArgument running;
  SmallVector<Operation *> late;
  DenseMap<Operation *, int> order;
  SetVector<Operation *> needed;
  DenseSet<Value> choices;
};

} // namespace

bool LateOpFinder::require(ValueRange values, bool mayReadRunning) {
  SetVector<Value> behind = valuesBehind(values, loop);
  if (!mayReadRunning && behind.contains(running))
    return false;
  for (Value value : behind)
    if (order.contains(value.getDefiningOp())) {
      needed.insert(value.getDefiningOp());
      if (value.getDefiningOp<scf::IfOp>())
        choices.insert(value);
    }
  return true;
}

/// Adds the checks before each needed op that may fault, and their branches.
bool LateOpFinder::requireChecks() {
  for (Operation *op : llvm::reverse(late)) {
    if (!isa<CheckOp>(op) || !mayGuard(op, order, needed.getArrayRef()))
      continue;
    for (Operation *at = op; at != loop; at = at->getParentOp()) {
      if (!require(at->getOperands(), /*mayReadRunning=*/false))
        return false;
      needed.insert(at);
    }
  }
  return true;
}

bool LateOpFinder::findCrossedWrites(memref::LoadOp load, Scan &scan) {
  for (Operation *op : ArrayRef(late).take_front(order.lookup(load))) {
    if (!isa<CheckOp>(op) && hasOtherEffects(op))
      return false;
    std::optional<AccessOperands> access = AccessOperands::of(op);
    if (access && !isa<memref::LoadOp>(op) &&
        mayOverlap(access->memref->get(), load.getMemref()))
      scan.apart.emplace_back(underlyingBuffer(load.getMemref()),
                              underlyingBuffer(access->memref->get()));
  }
  return true;
}

bool LateOpFinder::find(Value next, Scan &scan) {
  if (!require(next, /*mayReadRunning=*/true) || !requireChecks())
    return false;
  // Another scan's values may not be known yet where the copies run.
  auto isOtherCarried = [&](Value value) {
    return value != running &&
           llvm::is_contained(loop.getRegionIterArgs(), value);
  };
  for (Value value : choices)
    for (Region &side : value.getDefiningOp()->getRegions())
      if (isOtherCarried(side.front().getTerminator()->getOperand(
              cast<OpResult>(value).getResultNumber())))
        return false;
  scan.lateChoices = choices;
  for (Operation *op : late) {
    if (!needed.contains(op))
      continue;
    auto load = dyn_cast<memref::LoadOp>(op);
    bool canBeCopied =
        load ? findCrossedWrites(load, scan)
             : isa<scf::IfOp, CheckOp>(op) ||
                   (op->getNumRegions() == 0 && isMemoryEffectFree(op));
    if (!canBeCopied || llvm::any_of(op->getOperands(), isOtherCarried))
      return false;
    scan.lateOps.push_back(op);
  }
  return true;
}

std::optional<Scan> Scan::match(scf::ForOp loop, BlockArgument running) {
  OpOperand &updated = *loop.getTiedLoopYieldedValue(running);
  SetVector<Value> path = valuesBehind(updated.get(), loop);
  auto leadsOn = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<scf::YieldOp>(user) && isa<scf::IfOp>(user->getParentOp()))
      return path.contains(
          user->getParentOp()->getResult(use.getOperandNumber()));
    for (; user != loop; user = user->getParentOp())
      if ((user == use.getOwner() || !isa<scf::IfOp>(user)) &&
          llvm::any_of(user->getResults(),
                       [&](Value result) { return path.contains(result); }))
        return true;
    return false;
  };
  std::optional<Reduction> reduction =
      Reduction::match(running, updated, leadsOn);
  if (!reduction)
    return std::nullopt;

  Scan scan{*reduction, loop.getBody()->getTerminator()};
  for (Operation *user : running.getUsers())
    if (Operation *top = loop.getBody()->findAncestorOpInBlock(*user);
        top->isBeforeInBlock(scan.firstReader))
      scan.firstReader = top;
  if (!LateOpFinder(loop, running, scan.firstReader).find(updated.get(), scan))
    return std::nullopt;
  return scan;
}
