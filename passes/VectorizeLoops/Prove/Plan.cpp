#include "passes/VectorizeLoops/Prove/Plan.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// The most copies of a body that unrolling makes, whatever the schedule says.
static constexpr int64_t maxUnrolledCopies = 256;

void LoopPlan::refuse(RemarkTag cause, std::string reason) {
  lanes = remainderLanes = 1;
  isWhole = false;
  refusal = {cause, std::move(reason)};
}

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
    auto counted = cast<scf::ForOp>(op);
    if (loop.shear.rows != 0)
      ties.push_back({{counted.getInductionVar()}, loop.shear.rows});
    Variation::tieCarriedValues(ties, counted, loop.recurrences, loop.dim);
  }
  auto dimOf = [&](Operation *op) {
    LoopPlan *loop = vectorLoop(op);
    return loop ? loop->dim : 0;
  };
  variation = Variation(scope, dimOf, ties);
}

static void addLoops(Plan &plan) {
  for (scf::ForOp op : collectInNest<scf::ForOp>(plan.scope)) {
    if (!wantsLanes(op))
      continue;
    LoopPlan loop;
    loop.schedule = Schedule::of(op);
    loop.dim = DimSet{1} << plan.loopsAround(op).size();
    Value trips = op.getUpperBound();
    loop.lanes = std::max<int64_t>(
        std::min(plan.subscripts.range(trips).max, loop.schedule.lanes), 1);
    loop.remainderLanes = loop.schedule.remainder > 0
                              ? std::min(loop.schedule.remainder, loop.lanes)
                              : loop.lanes;
    loop.isWhole = loop.isVector() && getConstantIntValue(trips) == loop.lanes;
    plan.loops[op] = std::move(loop);
  }

  // Plans lie in memory in the order of their loops, which settles ties.
  auto order = llvm::to_vector(
      llvm::make_pointer_range(llvm::make_second_range(plan.loops)));
  llvm::sort(order, [](LoopPlan *lhs, LoopPlan *rhs) {
    return std::pair(lhs->schedule.axis, lhs) <
           std::pair(rhs->schedule.axis, rhs);
  });
  for (auto [rank, loop] : llvm::enumerate(order))
    loop->rank = rank;
}

static void findUnrolledLoops(Plan &plan) {
  for (scf::ForOp loop : collectInNest<scf::ForOp>(plan.scope)) {
    int64_t trips = getConstantIntValue(loop.getUpperBound()).value_or(0);
    if (!Schedule::of(loop).unrolled || trips < 1 || plan.vectorLoop(loop) ||
        plan.loopsAround(loop).empty())
      continue;
    int64_t room = maxUnrolledCopies;
    for (Operation *op = loop; op != plan.scope; op = op->getParentOp())
      room /= std::max<int64_t>(plan.unrolled.lookup(op), 1);
    if (trips <= room)
      plan.unrolled[loop] = trips;
  }
}

/// An accumulation is one access, at the place of its store.
static SmallVector<MemoryAccess, 0> collectCommutingAccesses(Plan &plan) {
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

Plan vectorize::planNest(scf::ExecuteRegionOp scope, const Machine &machine,
                         bool allowsTests) {
  Plan plan;
  plan.scope = scope;
  plan.machine = &machine;
  RuntimeTest *test = allowsTests ? &plan.test : nullptr;
  promoteUpdates(scope, test);
  plan.updates = isolateUpdates(scope, test);
  addLoops(plan);
  refuseUnsupportedLoops(plan, allowsTests);
  splitClampedLoads(plan);

  SmallVector<MemoryAccess, 0> accesses = collectCommutingAccesses(plan);
  checkDependences(plan, accesses, allowsTests);
  plan.updateVariation();
  plan.addressing = findAddressing(scope);
  findUnrolledLoops(plan);
  findInteriors(plan);
  plan.updateVariation();
  shearTiles(plan, accesses);
  chooseRemainderForms(plan, accesses);
  plan.updateVariation();
  return plan;
}
