#include "passes/PlanLaunches/Parallelize.h"

#include "lib/IR/Requests.h"
#include "passes/PlanLaunches/Launch.h"
#include "passes/PlanLaunches/Nest.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

namespace {
/// `combiner` folds a value into `total`, which begins as `start`.
struct Reduction {
  Operation *combiner;
  Value total, start;
};
} // namespace

/// Nothing if a carried value is no reduction, or has to keep its order.
static std::optional<SmallVector<Reduction>> findReductions(const Nest &nest) {
  scf::ForOp outermost = nest.front(), innermost = nest.back();
  SmallVector<Reduction> reductions;
  for (auto [start, total, next] :
       llvm::zip_equal(outermost.getInitArgs(), innermost.getRegionIterArgs(),
                       innermost.getYieldedValues())) {
    Operation *op = next.getDefiningOp();
    if (!op || !total.hasOneUse() || *total.user_begin() != op ||
        !next.hasOneUse() || !next.getType().isIntOrIndexOrFloat() ||
        !reorderableKindOf(op))
      return std::nullopt;
    reductions.push_back({op, total, start});
  }
  return reductions;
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

static void emitReduce(ImplicitLocOpBuilder &b,
                       ArrayRef<Reduction> reductions) {
  ValueList values;
  for (auto [op, total, start] : reductions)
    values.push_back(op->getOperand(op->getOperand(0) == total ? 1 : 0));
  auto reduce = scf::ReduceOp::create(b, values);
  for (auto [reduction, region] :
       llvm::zip_equal(reductions, reduce.getReductions())) {
    Operation *op = reduction.combiner;
    op->moveBefore(&region.front(), region.front().end());
    op->setOperands(region.getArguments());
    b.setInsertionPointToEnd(&region.front());
    scf::ReduceReturnOp::create(b, op->getResult(0));
  }
}

/// The first of `reductions` are those that the loops carry.
static scf::ParallelOp replaceByParallel(ArrayRef<scf::ForOp> loops,
                                         ArrayRef<Reduction> reductions) {
  scf::ForOp outermost = loops.front(), innermost = loops.back();
  ImplicitLocOpBuilder b(outermost.getLoc(), outermost);
  auto convert = [&](Value value, Type type) -> Value {
    if (value.getType() == type)
      return value;
    return b.createOrFold<arith::IndexCastOp>(type, value);
  };
  std::array<ValueList, 3> bounds;
  for (scf::ForOp loop : loops)
    for (auto [k, list] : llvm::enumerate(bounds))
      list.push_back(convert(loop->getOperand(k), b.getIndexType()));
  auto parallel = scf::ParallelOp::create(
      b, bounds[0], bounds[1], bounds[2],
      llvm::map_to_vector(reductions, [](auto r) { return r.start; }));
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
  emitReduce(b, reductions);
  outermost.replaceAllUsesWith(
      parallel.getResults().take_front(outermost.getNumResults()));
  outermost.erase();
  return parallel;
}

/// Runs `loop` only if `condition` holds, and otherwise a scalar copy of it.
static void guard(scf::ForOp loop, Value condition) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  auto branch = scf::IfOp::create(b, loop.getResultTypes(), condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  loop.replaceAllUsesWith(branch.getResults());
  b.setInsertionPointToEnd(branch.elseBlock());
  Operation *copy = b.clone(*loop);
  copy->walk([](Operation *op) { op->removeAttr(requestAttrName); });
  scf::YieldOp::create(b, copy->getResults());
  b.setInsertionPointToEnd(branch.thenBlock());
  loop->moveBefore(scf::YieldOp::create(b, loop.getResults()));
}

/// Folds the last results of `loop` into the elements of `accumulations`, which
/// a loop without iterations does not touch.
static void updateAfter(scf::ParallelOp loop,
                        ArrayRef<Accumulation> accumulations) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop->getNextNode());
  Value runs = arith::ConstantOp::create(b, b.getBoolAttr(true));
  for (auto [lower, upper] :
       llvm::zip_equal(loop.getLowerBound(), loop.getUpperBound()))
    runs = b.createOrFold<arith::AndIOp>(
        compare(b, arith::CmpIPredicate::slt, {b, lower}, {b, upper}), runs);
  ValueRange totals = loop.getResults().take_back(accumulations.size());
  emitIf(b, runs, [&] {
    for (auto [accumulation, total] : llvm::zip_equal(accumulations, totals)) {
      Value old = b.clone(*accumulation.load)->getResult(0);
      Value updated = createCombiner(
          b, b.getLoc(), accumulation.kind, old, total,
          withoutValuePromises(fastMathOf(accumulation.combiner)));
      b.clone(*accumulation.store)->setOperand(0, updated);
    }
  });
  for (Accumulation accumulation : accumulations) {
    accumulation.store.erase();
    accumulation.load.erase();
  }
}

static scf::ParallelOp
replaceAccumulatingNest(const Nest &nest, SmallVector<Reduction> reductions,
                        ArrayRef<Accumulation> accumulations) {
  OpBuilder builder(nest.front());
  SmallVector<Accumulation> deferred;
  for (Accumulation accumulation : accumulations) {
    if (!accumulation.isReduction) {
      makeAtomic(accumulation);
      continue;
    }
    Value total = accumulation.load;
    reductions.push_back({accumulation.combiner, total,
                          createIdentity(builder, total.getLoc(),
                                         accumulation.kind, total.getType())});
    deferred.push_back(accumulation);
  }
  scf::ParallelOp parallel = replaceByParallel(nest, reductions);
  if (!deferred.empty())
    updateAfter(parallel, deferred);
  return parallel;
}

scf::ParallelOp plan::parallelize(scf::ForOp loop, Effort effort) {
  if (loop.getUnsignedCmp())
    return nullptr;
  Nest nest = findNest(loop);
  std::optional<SmallVector<Reduction>> reductions = findReductions(nest);
  if (!reductions)
    return nullptr;

  // A reduction has to take in the whole nest.
  size_t needed = reductions->empty() ? 1 : nest.size();
  Independence found = findIndependence(nest, /*mayTest=*/false);
  SmallVector<Accumulation> accumulations;
  if (found.count() < needed && effort == Effort::Rewrite)
    found = findIndependence(nest, /*mayTest=*/true);
  if (found.count() < needed && effort == Effort::Rewrite) {
    needed = nest.size();
    accumulations = findAccumulations(nest.front(), nest.back());
    found = findIndependence(nest, /*mayTest=*/true, accumulations);
  }
  if (found.count() < needed)
    return nullptr;

  if (found.condition)
    guard(loop, found.condition);
  if (!accumulations.empty())
    return replaceAccumulatingNest(nest, *reductions, accumulations);
  moveOutwards(nest, found);
  return replaceByParallel(ArrayRef(nest).take_front(found.count()),
                           *reductions);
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
  ImplicitLocOpBuilder b(outer.getLoc(), outer);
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
      inner = parallelize(cast<scf::ForOp>(only), Effort::Prove);
    hoistInvariants(loop);
    // An interchange may have brought out a loop whose bounds move with `loop`.
    if (!inner || findOnlyLoop(*loop.getBody(), loop) != inner.getOperation() ||
        !reducesAlike(loop, inner))
      break;
    loop = merge(loop, inner);
  }
  return loop;
}
