#include "passes/PlanLaunches/Distribute/TeamBody.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Distribute/SharedLoop.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

TeamBody::TeamBody(ArrayRef<Operation *> ops, const TeamShape &shape,
                   const Machine &machine)
    : ops(ops), shape(shape), machine(machine) {
  // The checks of a kernel may take a word of local memory too.
  constexpr int64_t reservedBytes = 16;
  // Barriers are placed only for plain accesses.
  isSupported = llvm::none_of(ops, [](Operation *root) {
    return contains(root, [](Operation *op) {
      return !isa<CheckOp>(op) && hasOtherEffects(op);
    });
  });
  if (shape.launch)
    nests.emplace_back(shape.launch);
  for (Operation *op : ops) {
    findSharedLoops(op);
    planOp(op);
  }
  isSupported &= localBytes + reservedBytes <= machine.localBytes;
}

/// Whether all work-items of a group agree on `value`. What one team loads,
/// another might be changing.
bool TeamBody::isUniform(Value value) const {
  if (!shape.launch || !isDefinedInside(value, shape.launch))
    return true;
  return shape.isWholeGroup &&
         llvm::all_of(arithmeticBehind(value, shape.launch), [&](Value part) {
           Operation *op = part.getDefiningOp();
           return !isDefinedInside(part, shape.launch) ||
                  (op ? isSafeToSpeculate(op)
                      : findLoopCountedBy(part) != nullptr);
         });
}

void TeamBody::findSharedLoops(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (loop && !isInNormalForm(loop))
    return;
  if (loop && Schedule::of(loop).shared) {
    Nest &nest = shape.launch ? nests.front() : nests.emplace_back(loop);
    std::optional<Sharing> sharing = Sharing::prove(nest, loop);
    if (sharing &&
        (!sharing->needsLockstep() || isUniform(loop.getUpperBound()))) {
      shared[loop] = {std::move(*sharing), &nest.getAnalysis()};
      return;
    }
  }
  if (loop ? wantsLanes(loop) || !isUniform(loop.getUpperBound())
           : !isa<scf::IfOp>(op) || !isUniform(op->getOperand(0)))
    return;
  size_t before = shared.size();
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      findSharedLoops(&inner);
  if (shared.size() != before)
    entered.insert(op);
}

void TeamBody::planOp(Operation *op) {
  if (auto allocation = dyn_cast<memref::AllocaOp>(op)) {
    isSupported &= allocation.getType().getLayout().isIdentity();
    allocations.push_back(allocation);
    return;
  }
  if (isSafeToSpeculate(op) || op->hasTrait<OpTrait::IsTerminator>())
    return;
  isSupported &= llvm::all_of(op->getResultTypes(), isElementType);
  if (entered.contains(op)) {
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        planOp(&inner);
  } else if (const auto *found = shared.find(op); found != shared.end()) {
    localBytes += countLocalBytes(cast<scf::ForOp>(op), found->second.sharing,
                                  machine, shape.alternates);
  } else {
    isSupported &= allocatesOnlyPrivately(op);
    if (containsWrite(op))
      for (Type type : op->getResultTypes())
        localBytes += Team::countLocalBytes(machine, shape.alternates,
                                            elementByteSize(type));
  }
}

class TeamBody::Emitter {
public:
  Emitter(const TeamBody &body, Team &team, IRMapping &mapping, Value isActive)
      : body(body), team(team), b(team.group.b), mapping(mapping),
        isActive(isActive),
        isLeader(
            both(b, compare(b, CmpIPredicate::eq, team.member, 0), isActive)) {}

  void emit(Operation *op) {
    b.setLoc(op->getLoc());
    if (isa<memref::AllocaOp>(op))
      return;
    if (isSafeToSpeculate(op)) {
      b.clone(*op, mapping);
    } else if (!body.entered.contains(op)) {
      waitFor(op);
      mapping.map(op->getResults(), emitWhole(op));
    } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
      emitAroundShared(loop);
    } else {
      emitAroundShared(cast<scf::IfOp>(op));
    }
  }

private:
  /// Each buffer, and whether it is written.
  using Footprint = SetVector<std::pair<Value, unsigned>>;

  static Footprint footprintOf(Operation *root) {
    Footprint footprint;
    root->walk([&](Operation *op) {
      if (std::optional<AccessOperands> access = AccessOperands::of(op))
        footprint.insert({underlyingBuffer(access->memref->get()),
                          !isa<memref::LoadOp>(op)});
    });
    return footprint;
  }

  /// Emits a barrier if `op` may meet an access since the last one.
  void waitFor(Operation *op) {
    Footprint footprint = footprintOf(op);
    auto meetsPending = [&](std::pair<Value, bool> later) {
      return llvm::any_of(pending, [&](std::pair<Value, bool> earlier) {
        return (earlier.second || later.second) &&
               mayOverlap(earlier.first, later.first);
      });
    };
    if (llvm::any_of(footprint, meetsPending)) {
      team.wait();
      pending.clear();
    }
    pending.insert_range(footprint);
  }

  /// Where `op` does not run, its results are zeros.
  ValueList emitOnlyIf(Value condition, Operation *op) {
    auto run = [&] {
      IRMapping inside = mapping;
      return ValueList(b.clone(*op, inside)->getResults());
    };
    auto skip = [&] {
      ValueList zeros;
      for (Type type : op->getResultTypes())
        zeros.push_back(arith::ConstantOp::create(b, b.getZeroAttr(type)));
      return zeros;
    };
    return emitIf(b, condition, op->getResultTypes(), run, skip);
  }

  ValueList emitInLeader(Operation *op) {
    ValueList results = emitOnlyIf(isLeader, op);
    return op->use_empty() ? results : team.broadcast(results);
  }

  /// The test is in terms of the original values.
  Value emitTest(const SharedLoop &loop) {
    Block block;
    auto inBlock = OpBuilder(b.getContext());
    inBlock.setInsertionPointToStart(&block);
    Value holds =
        loop.sharing.test.materialize(inBlock, b.getLoc(), *loop.analysis);
    IRMapping copies = mapping;
    for (Operation &op : block)
      b.clone(op, copies);
    return copies.lookupOrDefault(holds);
  }

  ValueList emitWhole(Operation *op) {
    const auto *found = body.shared.find(op);
    if (found == body.shared.end())
      return containsWrite(op) ? emitInLeader(op) : emitOnlyIf(isActive, op);
    auto together = [&] {
      return emitSharedLoop(team, cast<scf::ForOp>(op), found->second.sharing,
                            mapping, isActive);
    };
    auto inOrder = [&] {
      ValueList results = emitInLeader(op);
      dropLanes(*b.getBlock());
      return results;
    };
    if (found->second.sharing.test.empty())
      return together();
    return emitIf(b, emitTest(found->second), op->getResultTypes(), together,
                  inOrder);
  }

  static void dropLanes(Block &block) {
    block.walk([](scf::ForOp loop) {
      loop->removeAttr(requestAttrName);
      loop->removeAttr(scheduleAttrName);
    });
  }

  ValueList emitBlock(Block &block) {
    for (Operation &op : block.without_terminator())
      emit(&op);
    return lookUp(mapping, block.getTerminator()->getOperands());
  }

  void emitAroundShared(scf::ForOp loop) {
    // An iteration follows any part of the one before, and there may be none.
    pending.insert_range(footprintOf(loop));
    Footprint before = pending;
    llvm::SaveAndRestore repeating(team.repeats, true);
    Index trips(b, mapping.lookupOrDefault(loop.getUpperBound()));
    scf::ForOp copy =
        emitFor(b, 0, trips, 1, lookUp(mapping, loop.getInitArgs()),
                [&](const Index &iteration, ValueRange carried) {
                  mapping.map(loop.getInductionVar(), iteration.getValue(b));
                  mapping.map(loop.getRegionIterArgs(), carried);
                  return emitBlock(*loop.getBody());
                });
    mapping.map(loop.getResults(), copy.getResults());
    pending = before;
  }

  void emitAroundShared(scf::IfOp branch) {
    Footprint before = pending, after;
    auto emitSide = [&](Region &side) {
      pending = before;
      ValueList results = side.empty() ? ValueList() : emitBlock(side.front());
      after.insert_range(pending);
      return results;
    };
    ValueList results = emitIf(
        b, mapping.lookupOrDefault(branch.getCondition()),
        branch.getResultTypes(),
        [&] { return emitSide(branch.getThenRegion()); },
        [&] { return emitSide(branch.getElseRegion()); });
    mapping.map(branch.getResults(), results);
    pending = after;
  }

  const TeamBody &body;
  Team &team;
  ImplicitLocOpBuilder &b;
  IRMapping &mapping;
  Value isActive, isLeader;
  Footprint pending;
};

void TeamBody::emit(Team &team, IRMapping &mapping, Value isActive) const {
  Emitter emitter(*this, team, mapping, isActive);
  for (Operation *op : ops)
    emitter.emit(op);
}
