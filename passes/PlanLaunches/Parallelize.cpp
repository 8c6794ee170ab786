#include "passes/PlanLaunches/Parallelize.h"

#include "lib/IR/Requests.h"
#include "passes/PlanLaunches/Launch.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

static bool hasIndependentIterations(scf::ForOp) { return false; }

using Nest = SmallVector<scf::ForOp>;

/// The loop in `body`, if all else there is pure and comes before it, and its
/// bounds are the same throughout `outermost`.
static Operation *findOnlyLoop(Block &body, Operation *outermost) {
  Operation *loop = body.getTerminator()->getPrevNode();
  if (!isa_and_present<scf::ForOp, scf::ParallelOp>(loop))
    return nullptr;
  auto isFixed = [&](Value v) { return isDefinedOutside(v, outermost); };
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

/// Moves the ops before `loop` to the start of its body.
static void sinkInto(Operation *loop) {
  Block &outer = *loop->getBlock(), &inner = loop->getRegion(0).front();
  inner.getOperations().splice(inner.begin(), outer.getOperations(),
                               outer.begin(), loop->getIterator());
}

/// Each loop hands its carried values straight to the next.
static Nest findNest(scf::ForOp outermost) {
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

/// The op that folds a value into each carried one; nothing if any of them is
/// no reduction, or has to keep its order.
static std::optional<SmallVector<Operation *>> findReductions(scf::ForOp loop) {
  SmallVector<Operation *> reductions;
  for (auto [carried, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    Operation *op = next.getDefiningOp();
    if (!op || !carried.hasOneUse() || *carried.user_begin() != op ||
        !next.hasOneUse() || !next.getType().isIntOrIndexOrFloat())
      return std::nullopt;
    std::optional<CombiningKind> kind = combiningKindOf(op);
    if (!kind || !isReorderable(*kind, next.getType(), fastMathOf(op)))
      return std::nullopt;
    reductions.push_back(op);
  }
  return reductions;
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

/// Moves the independent loops to the outside, and counts them. A loop that is
/// independent when outermost takes part in no dependence, so any order of the
/// nest that keeps that of the others is legal.
static size_t moveIndependentOutwards(const Nest &nest) {
  size_t count = 0;
  for (size_t k = 0; k < nest.size(); ++k) {
    interchange(nest[count], nest[k]);
    bool isIndependent = hasIndependentIterations(nest[count]);
    interchange(nest[count], nest[k]);
    if (!isIndependent)
      continue;
    for (size_t at = k; at > count; --at)
      interchange(nest[at - 1], nest[at]);
    ++count;
  }
  return count;
}

/// Gives `merged` the requests of `loops`. It takes the place of the first, and
/// the others end here.
static void mergeRequests(ArrayRef<Operation *> loops, Operation *merged) {
  SmallVector<int64_t> lanes;
  for (Operation *loop : loops)
    llvm::append_range(lanes, getRequest(loop));
  for (Operation *loop : llvm::make_filter_range(loops, hasRequest)) {
    if (hasRequest(merged)) {
      emitTaggedRemark(loop->getLoc(), RemarkTag::Vectorized)
          << "vectorized: the loop is a dimension of the launch round it";
      continue;
    }
    setRequest(merged, lanes);
    merged->setLoc(loop->getLoc());
  }
}

static void emitReduce(Emitter &b, ArrayRef<Operation *> reductions,
                       ValueRange carried) {
  Values values;
  for (auto [op, total] : llvm::zip_equal(reductions, carried))
    values.push_back(op->getOperand(op->getOperand(0) == total ? 1 : 0));
  auto reduce = scf::ReduceOp::create(b, values);
  for (auto [op, region] :
       llvm::zip_equal(reductions, reduce.getReductions())) {
    op->moveBefore(&region.front(), region.front().end());
    op->setOperands(region.getArguments());
    b.setInsertionPointToEnd(&region.front());
    scf::ReduceReturnOp::create(b, op->getResult(0));
  }
}

static scf::ParallelOp replaceByParallel(ArrayRef<scf::ForOp> loops,
                                         ArrayRef<Operation *> reductions) {
  scf::ForOp outermost = loops.front(), innermost = loops.back();
  Emitter b(outermost.getLoc(), outermost);
  auto convert = [&](Value value, Type type) -> Value {
    if (value.getType() == type)
      return value;
    return b.createOrFold<arith::IndexCastOp>(type, value);
  };
  std::array<Values, 3> bounds;
  for (scf::ForOp loop : loops)
    for (auto [k, list] : llvm::enumerate(bounds))
      list.push_back(convert(loop->getOperand(k), b.getIndexType()));
  auto parallel = scf::ParallelOp::create(b, bounds[0], bounds[1], bounds[2],
                                          outermost.getInitArgs());
  mergeRequests(llvm::to_vector_of<Operation *>(loops), parallel);

  Block *body = parallel.getBody();
  body->clear();
  b.setInsertionPointToEnd(body);
  for (auto [k, variable] : llvm::enumerate(body->getArguments())) {
    Value old = scf::ForOp(loops[k]).getInductionVar();
    old.replaceAllUsesWith(convert(variable, old.getType()));
  }
  innermost.getBody()->getTerminator()->erase();
  body->getOperations().splice(body->end(),
                               innermost.getBody()->getOperations());
  emitReduce(b, reductions, innermost.getRegionIterArgs());
  outermost.replaceAllUsesWith(parallel.getResults());
  outermost.erase();
  return parallel;
}

scf::ParallelOp plan::parallelize(scf::ForOp loop) {
  if (loop.getUnsignedCmp())
    return nullptr;
  Nest nest = findNest(loop);
  std::optional<SmallVector<Operation *>> reductions =
      findReductions(nest.back());
  if (!reductions)
    return nullptr;
  size_t count = moveIndependentOutwards(nest);
  if (count == 0 || (!reductions->empty() && count < nest.size()))
    return nullptr;
  return replaceByParallel(ArrayRef(nest).take_front(count), *reductions);
}

/// Whether reducing the totals of `inner` is reducing all their values.
static bool reducesAlike(scf::ParallelOp outer, scf::ParallelOp inner) {
  Combiner outerCombiner(outer), innerCombiner(inner);
  if (!outerCombiner.hasIdentity() ||
      outerCombiner.getKinds() != innerCombiner.getKinds())
    return false;
  return llvm::all_of(llvm::zip(innerCombiner.getKinds(), inner.getInitVals()),
                      [](auto pair) { return std::apply(isIdentity, pair); });
}

static scf::ParallelOp merge(scf::ParallelOp outer, scf::ParallelOp inner) {
  auto join = [](ValueRange first, ValueRange second) {
    return llvm::to_vector(llvm::concat<Value>(first, second));
  };
  sinkInto(inner);
  Emitter b(outer.getLoc(), outer);
  auto merged = scf::ParallelOp::create(
      b, join(outer.getLowerBound(), inner.getLowerBound()),
      join(outer.getUpperBound(), inner.getUpperBound()),
      join(outer.getStep(), inner.getStep()), outer.getInitVals());
  mergeRequests({outer, inner}, merged);

  Block *body = merged.getBody();
  body->clear();
  body->getOperations().splice(body->end(), inner.getBody()->getOperations());
  for (auto [old, variable] :
       llvm::zip_equal(join(outer.getInductionVars(), inner.getInductionVars()),
                       body->getArguments()))
    old.replaceAllUsesWith(variable);
  outer.replaceAllUsesWith(merged.getResults());
  outer.erase();
  return merged;
}

scf::ParallelOp plan::absorbInnerLoops(scf::ParallelOp loop) {
  while (Operation *only = findOnlyLoop(*loop.getBody(), loop)) {
    auto inner = dyn_cast<scf::ParallelOp>(only);
    if (!inner)
      inner = parallelize(cast<scf::ForOp>(only));
    hoistInvariants(loop);
    if (!inner || !reducesAlike(loop, inner))
      break;
    loop = merge(loop, inner);
  }
  return loop;
}
