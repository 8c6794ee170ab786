#include "passes/PlanLaunches/Nest.h"

#include "lib/Analysis/Dependence.h"
#include "lib/Analysis/MemoryAccess.h"
#include "passes/PlanLaunches/Launch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

Operation *plan::findOnlyLoop(Block &body, Operation *outermost) {
  Operation *loop = body.getTerminator()->getPrevNode();
  if (!isa_and_present<scf::ForOp, scf::ParallelOp>(loop))
    return nullptr;
  auto isFixed = [&](Value v) { return !isDefinedInside(v, outermost); };
  auto isMovable = [](Operation &op) {
    return op.getNumRegions() == 0 && isMemoryEffectFree(&op);
  };
  bool isPerfect =
      llvm::all_of(loop->getOperands().drop_back(loop->getNumResults()),
                   isFixed) &&
      std::all_of(body.begin(), loop->getIterator(), isMovable) &&
      llvm::equal(body.getTerminator()->getOperands(), loop->getResults());
  return isPerfect ? loop : nullptr;
}

void plan::sinkInto(Operation *loop) {
  Block &outer = *loop->getBlock(), &inner = loop->getRegion(0).front();
  inner.getOperations().splice(inner.begin(), outer.getOperations(),
                               outer.begin(), loop->getIterator());
}

Nest plan::findNest(scf::ForOp outermost) {
  Nest nest = {outermost};
  while (auto inner = dyn_cast_if_present<scf::ForOp>(
             findOnlyLoop(*nest.back().getBody(), outermost))) {
    auto carried = nest.back().getRegionIterArgs();
    if (!llvm::equal(carried, inner.getInitArgs()) ||
        !llvm::all_of(carried, [](Value v) { return v.hasOneUse(); }) ||
        inner.getUnsignedCmp() ||
        inner.getStep().getType() != outermost.getStep().getType())
      break;
    sinkInto(inner);
    nest.push_back(inner);
  }
  return nest;
}

/// Exchanges two loops of a nest by exchanging their bounds and variables.
static void interchange(scf::ForOp a, scf::ForOp b) {
  if (a == b)
    return;
  for (unsigned k = 0; k < a.getNumControlOperands(); ++k) {
    Value bound = a->getOperand(k);
    a->setOperand(k, b->getOperand(k));
    b->setOperand(k, bound);
  }
  auto usesOfA =
      llvm::to_vector(llvm::make_pointer_range(a.getInductionVar().getUses()));
  b.getInductionVar().replaceAllUsesWith(a.getInductionVar());
  for (OpOperand *use : usesOfA)
    use->set(b.getInductionVar());

  DictionaryAttr attributes = a->getDiscardableAttrDictionary();
  a->setDiscardableAttrs(b->getDiscardableAttrDictionary());
  b->setDiscardableAttrs(attributes);
  Location loc = a.getLoc();
  a->setLoc(b.getLoc());
  b->setLoc(loc);
}

/// Joins the test that this takes, if any, to `*condition`. With a null
/// `condition` it takes none.
static bool isIndependent(scf::ForOp loop, scf::ForOp outermost,
                          ArrayRef<Accumulation> commuting, Value *condition) {
  // An interchange changes what the variables stand for, so nothing is cached.
  IndexAnalysis analysis;
  SmallVector<MemoryAccess, 0> accesses = collectAccesses(analysis, loop);
  for (MemoryAccess &access : accesses)
    for (const Accumulation &accumulation : commuting)
      if (access.op == accumulation.load || access.op == accumulation.store)
        access.commutesAs = accumulation.kind;
  RuntimeTest test;
  if (DependenceAnalysis(analysis, outermost, accesses)
          .findCarried(loop, condition ? &test : nullptr))
    return false;
  if (condition && !test.empty()) {
    ImplicitLocOpBuilder b(outermost.getLoc(), outermost);
    Value holds = test.materialize(b, b.getLoc(), analysis);
    *condition =
        *condition ? arith::AndIOp::create(b, *condition, holds) : holds;
  }
  return true;
}

Independence plan::findIndependence(const Nest &nest, bool mayTest,
                                    ArrayRef<Accumulation> commuting) {
  Independence found = {SmallVector<bool>(nest.size())};
  if (containsOtherEffects(nest.front()))
    return found;
  // Each loop is judged in the place of the first dependent one.
  size_t place = 0;
  for (auto [k, loop] : llvm::enumerate(nest)) {
    interchange(nest[place], loop);
    found.loops[k] = isIndependent(nest[place], nest.front(), commuting,
                                   mayTest ? &found.condition : nullptr);
    interchange(nest[place], loop);
    if (found.loops[k] && place == k)
      ++place;
  }
  return found;
}

void plan::moveOutwards(const Nest &nest, const Independence &independence) {
  size_t place = 0;
  for (size_t k = 0; k < nest.size(); ++k) {
    if (!independence.loops[k])
      continue;
    for (size_t at = k; at > place; --at)
      interchange(nest[at - 1], nest[at]);
    ++place;
  }
}
