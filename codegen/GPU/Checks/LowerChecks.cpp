// A work-item that fails a check cannot just return: its group may wait for it
// at a barrier, and SPIR-V needs structured control flow. So it carries a flag,
//
//   for i in 0..n               while i < n && alive
//     k = keys[i]                 k = keys[i]
//     check k < m        ->       alive = k < m;  if !alive: report
//     out[i] = table[k]           if alive: out[i] = table[k]
//   barrier                     barrier
//
// The guards follow each other and do not nest, so any number of checks stays
// within a driver's limit on nesting. A null flag means certainly alive.

#include "codegen/GPU/Checks/LowerChecks.h"

#include "codegen/GPU/Checks/Collectives.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/ControlFlow.h"
#include "lib/Transforms/Loops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

static Value zeroOf(ImplicitLocOpBuilder &b, Type type) {
  return arith::ConstantOp::create(b, b.getZeroAttr(type));
}

static Value materialize(ImplicitLocOpBuilder &b, Value alive) {
  return alive ? alive : arith::ConstantIntOp::create(b, 1, 1);
}

/// `value`, or zero in a dead work-item, where `value` may be poison.
static Value ifAlive(ImplicitLocOpBuilder &b, Value alive, Value value) {
  if (!alive)
    return value;
  return arith::SelectOp::create(b, alive, value, zeroOf(b, value.getType()));
}

static bool givesBuffer(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>);
}

/// Runs `ops` only in a live work-item, and gives zeros in a dead one.
static void guard(const llvm::SetVector<Operation *> &ops, Value alive) {
  if (ops.empty())
    return;
  Block *block = ops.front()->getBlock();
  auto isOutside = [&](Operation *user) {
    return !ops.contains(block->findAncestorOpInBlock(*user));
  };
  ValueList escaping;
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), isOutside))
        escaping.push_back(result);

  ImplicitLocOpBuilder b(ops.front()->getLoc(), ops.back()->getNextNode());
  auto branch = scf::IfOp::create(b, ValueRange(escaping).getTypes(), alive,
                                  /*addThenBlock=*/true,
                                  /*addElseBlock=*/!escaping.empty());
  for (auto [inner, outer] : llvm::zip_equal(escaping, branch.getResults()))
    inner.replaceUsesWithIf(
        outer, [&](OpOperand &use) { return isOutside(use.getOwner()); });
  for (Operation *op : ops)
    op->moveBefore(branch.thenBlock(), branch.thenBlock()->end());
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, escaping);
  if (escaping.empty())
    return;
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(b, llvm::map_to_vector(escaping, [&](Value value) {
                         return zeroOf(b, value.getType());
                       }));
}

/// Replaces `op` by one with the flag as its last result. A loop also carries
/// the flag, from `start`. The terminators are left to the caller.
template <typename Op>
static Op addFlag(Op op, Value start = {}) {
  OpBuilder b(op);
  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(),
                       op->getAttrDictionary().getValue());
  state.addTypes(b.getI1Type());
  if (start)
    state.addOperands(start);
  for (Region &region : op->getRegions()) {
    if (start)
      region.addArgument(b.getI1Type(), op->getLoc());
    state.addRegion()->takeBody(region);
  }
  Operation *extended = b.create(state);
  op->replaceAllUsesWith(extended->getResults().drop_back());
  op->erase();
  return cast<Op>(extended);
}

static Value getFlag(Operation *op) { return op->getResults().back(); }

static void yieldFlag(Block &block, Value alive) {
  Operation *terminator = block.getTerminator();
  ImplicitLocOpBuilder b(terminator->getLoc(), terminator);
  terminator->insertOperands(terminator->getNumOperands(),
                             materialize(b, alive));
}

/// The same loop in the form that can end early.
static scf::WhileOp toWhile(scf::ForOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  ValueList starts = {loop.getLowerBound()};
  llvm::append_range(starts, loop.getInitArgs());
  auto test = [&](OpBuilder &inner, Location loc, ValueRange state) {
    auto below = loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                       : arith::CmpIPredicate::slt;
    Value proceeds = arith::CmpIOp::create(inner, loc, below, state.front(),
                                           loop.getUpperBound());
    scf::ConditionOp::create(inner, loc, proceeds, state);
  };
  auto open = scf::WhileOp::create(b, ValueRange(starts).getTypes(), starts,
                                   test, nullptr);
  Operation *yield = loop.getBody()->getTerminator();
  b.setInsertionPoint(yield);
  Value next = arith::AddIOp::create(b, loop.getInductionVar(), loop.getStep());
  yield->insertOperands(0, next);
  open.getAfter().takeBody(loop.getRegion());
  loop->replaceAllUsesWith(open.getResults().drop_front());
  loop.erase();
  return open;
}

namespace {

/// What is known of a loop or a branch before any op is replaced.
struct ControlFacts {
  bool hasCheck = false;
  bool hasCollective = false;
  bool hasGroupBarrier = false;
  int64_t collectiveLanes = 0;
  bool mayDiverge = false;
  bool testsData = false;
  /// An `scf.while` with atomics, which may wait for a work-item that is dead.
  bool spins = false;
  /// The op spins, or a loop in it does.
  bool hasSpin = false;
};

class CheckLowering {
public:
  CheckLowering(gpu::GPUFuncOp kernel, CheckMessageTable &messages)
      : kernel(kernel), hasChecks(containsOp<CheckOp>(kernel)),
        collectives(kernel), reporter(kernel, messages) {
    kernel.walk([&](Operation *op) {
      if (isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp>(op))
        noteControl(op);
    });
  }

  void run(bool followsChecks) {
    Block &body = kernel.front();
    SmallVector<Operation *> ops = opsOf(body);
    auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body);
    lowerOps(ops, followsChecks ? reporter.isClear(b) : Value());
    collectives.finish();
  }

private:
  bool spins(Operation *op) const {
    return hasChecks && isa<scf::WhileOp>(op) &&
           containsOp<CompareAndSwapOp, memref::AtomicRMWOp,
                      memref::GenericAtomicRMWOp>(op);
  }

  void noteControl(Operation *op) {
    ControlFacts facts = {
        .hasCheck = containsOp<CheckOp>(op),
        .hasCollective = contains(op, isCollective),
        .hasGroupBarrier = containsOp<gpu::BarrierOp>(op),
        .collectiveLanes = countCollectiveLanes(op),
        .mayDiverge = collectives.mayDiverge(op),
        .testsData = collectives.testsData(op),
        .spins = spins(op),
        .hasSpin = contains(op, [&](Operation *in) { return spins(in); })};
    // There is no zero of a buffer, so an op that gives one is never skipped.
    if (facts.hasCheck || facts.hasCollective || facts.hasSpin ||
        givesBuffer(op))
      entered[op] = facts;
  }

  static SmallVector<Operation *> opsOf(Block &block) {
    return llvm::to_vector(
        llvm::make_pointer_range(block.without_terminator()));
  }

  Value lowerBlock(Block &block, Value alive) {
    return lowerOps(opsOf(block), alive);
  }

  /// Returns the flag after `ops`. Neighbouring checks share one report, and
  /// neighbouring ops one guard. Pure ops that need nothing from a guard stay
  /// in front of it.
  Value lowerOps(ArrayRef<Operation *> ops, Value alive) {
    SmallVector<CheckOp> checks;
    llvm::SetVector<Operation *> guarded;
    auto endChecks = [&] { alive = lower(std::exchange(checks, {}), alive); };
    auto endGuard = [&] { guard(std::exchange(guarded, {}), alive); };
    auto isGuarded = [&](Value v) {
      return guarded.contains(v.getDefiningOp());
    };
    for (Operation *op : ops) {
      if (auto check = dyn_cast<CheckOp>(op)) {
        endGuard();
        checks.push_back(check);
      } else if (isCollective(op) || entered.contains(op)) {
        endGuard();
        endChecks();
        alive = isCollective(op) ? lowerCollective(op, alive)
                                 : lowerControl(op, alive);
      } else if (isa<AsyncWaitOp>(op)) {
        // Others read what a work-item began to copy before it failed.
        endGuard();
      } else if (givesBuffer(op)) {
        if (llvm::any_of(op->getOperands(), isGuarded))
          endGuard();
      } else if (op->getNumRegions() != 0 || !isSafeToSpeculate(op) ||
                 llvm::any_of(op->getOperands(), isGuarded)) {
        endChecks();
        if (alive)
          guarded.insert(op);
      }
    }
    endGuard();
    endChecks();
    return alive;
  }

  Value lower(ArrayRef<CheckOp> checks, Value alive) {
    if (checks.empty())
      return alive;
    CheckOp last = checks.back();
    ImplicitLocOpBuilder b(last.getLoc(), last);
    Value passes = alive;
    for (CheckOp check : checks)
      passes = ifAlive(b, passes, check.getCondition());
    Value fails = arith::XOrIOp::create(b, passes, materialize(b, alive));
    emitIf(b, fails, [&] { reporter.report(b, checks); });
    for (CheckOp check : checks)
      check.erase();
    return passes;
  }

  /// A dead work-item leaves the others with wrong data, which could keep their
  /// loops running. So they stop too.
  Value lowerCollective(Operation *op, Value alive) {
    if (!hasChecks || !collectives.hasLoopOnData())
      return alive;
    ImplicitLocOpBuilder b(op->getLoc(), op->getNextNode());
    return ifAlive(b, alive, reporter.isClear(b));
  }

  Value agree(ImplicitLocOpBuilder &b, const ControlFacts &facts, Value alive) {
    if (!alive || !facts.hasCollective)
      return alive;
    return facts.hasGroupBarrier
               ? collectives.agreeInGroup(b, alive)
               : Collectives::agreeInSubgroup(b, alive, facts.collectiveLanes);
  }

  Value lowerControl(Operation *op, Value alive) {
    ControlFacts facts = entered.at(op);
    entered.erase(op);
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return lowerWhile(loop, facts, alive);
    auto loop = dyn_cast<scf::ForOp>(op);
    if (loop && !facts.hasCollective)
      return lowerWhile(toWhile(loop), facts, alive);

    // With zeros, a loop has no iteration, and all take the same branch.
    ImplicitLocOpBuilder b(op->getLoc(), op);
    if (facts.mayDiverge || !facts.hasCollective) {
      alive = agree(b, facts, alive);
      for (OpOperand &decider : op->getOpOperands().take_front(loop ? 2 : 1))
        decider.set(ifAlive(b, alive, decider.get()));
    }
    if (!loop)
      return lowerBranches(op, alive);
    loop = addFlag(loop, materialize(b, alive));
    Block &body = *loop.getBody();
    yieldFlag(body, lowerBlock(body, body.getArguments().back()));
    return getFlag(loop);
  }

  Value lowerBranches(Operation *op, Value alive) {
    op = addFlag(op);
    for (Region &region : op->getRegions()) {
      if (region.empty()) {
        auto b = OpBuilder::atBlockBegin(&region.emplaceBlock());
        scf::YieldOp::create(b, op->getLoc());
      }
      yieldFlag(region.front(), lowerBlock(region.front(), alive));
    }
    return getFlag(op);
  }

  Value lowerWhile(scf::WhileOp loop, const ControlFacts &facts, Value alive) {
    ImplicitLocOpBuilder b(loop.getLoc(), loop);
    bool testsFlag = !facts.hasCollective || facts.hasCheck ||
                     facts.testsData || facts.spins;
    if (!testsFlag)
      alive = agree(b, facts, alive);
    loop = addFlag(loop, materialize(b, alive));
    Block &before = *loop.getBeforeBody(), &after = *loop.getAfterBody();

    Value tested = lowerBlock(before, before.getArguments().back());
    scf::ConditionOp test = loop.getConditionOp();
    b.setInsertionPoint(test);
    if (facts.spins)
      tested = ifAlive(b, tested, reporter.isClearNow(b));
    if (testsFlag)
      tested = agree(b, facts, tested);
    test.getConditionMutable().set(
        ifAlive(b, testsFlag ? tested : alive, test.getCondition()));
    yieldFlag(before, tested);
    yieldFlag(
        after,
        lowerBlock(after, testsFlag ? Value() : after.getArguments().back()));
    return getFlag(loop);
  }

  gpu::GPUFuncOp kernel;
  bool hasChecks;
  Collectives collectives;
  CheckReporter reporter;
  /// The loops and branches that are lowered inside, not guarded as a whole.
  DenseMap<Operation *, ControlFacts> entered;
};

} // namespace

Access multiramp::lowerChecks(gpu::GPUFuncOp kernel, bool followsChecks,
                              CheckMessageTable &messages) {
  Access access =
      (followsChecks ? Access::Read : Access::None) |
      (containsOp<CheckOp>(kernel) ? Access::ReadWrite : Access::None);
  if (access == Access::None)
    return access;
  kernel.walk([](Operation *op) {
    if (isa<scf::ExecuteRegionOp, memref::AllocaScopeOp>(op))
      inlineRegion(op);
  });
  CheckLowering(kernel, messages).run(followsChecks);
  return access;
}
