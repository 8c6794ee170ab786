// Gives a `while` loop that searches a range a form that can have lanes. A
// counted loop finds the first iteration that does more than count, and the
// `while` loop starts from there:
//
//   i = start                         at = n
//   while i < n and x[i] != key       for k in start..n
//     i += 1                    ->      if at == n and x[k] == key: at = k
//                                     i = max(at, start)
//                                     while i < n and x[i] != key: i += 1
//
// vectorize-loops gives the counted loop its early exit back.

#include "lib/Transforms/Normalize/Normalize.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Combiners.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/ControlFlow.h"
#include "lib/Transforms/Loops.h"
#include "lib/Transforms/Probe.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;
using arith::CmpIPredicate;

namespace {

/// A test that a carried integer is below an invariant.
struct BoundTest {
  arith::CmpIOp compare;
  BlockArgument counter;
  Value bound;
  bool isUnsigned;
};

} // namespace

static std::optional<BoundTest> findBoundTest(scf::WhileOp loop) {
  using enum CmpIPredicate;
  for (arith::CmpIOp compare : loop.getBeforeBody()->getOps<arith::CmpIOp>()) {
    CmpIPredicate predicate = compare.getPredicate();
    unsigned side = predicate == sgt || predicate == ugt;
    auto counter = dyn_cast<BlockArgument>(compare->getOperand(side));
    Value bound = compare->getOperand(1 - side);
    if (llvm::is_contained({slt, ult, sgt, ugt}, predicate) && counter &&
        counter.getOwner() == loop.getBeforeBody() &&
        counter.getType().isIntOrIndex() && !counter.getType().isInteger(1) &&
        !isDefinedInside(bound, loop))
      return BoundTest{compare, counter, bound,
                       predicate == ult || predicate == ugt};
  }
  return std::nullopt;
}

/// Whether the iteration at `counter`, with all other values as they start,
/// does more than go on to the next. Null if that is always so.
static Value probeIteration(ImplicitLocOpBuilder &b, scf::WhileOp loop,
                            BoundTest test, Value counter) {
  IRMapping *copies = nullptr;
  auto outcomeOf = [&](Value condition) -> std::optional<bool> {
    std::optional<int64_t> known =
        getConstantIntValue(copies->lookupOrDefault(condition));
    return known ? std::optional(*known != 0) : std::nullopt;
  };
  Probe probe(b, Probe::Checks::Kept, outcomeOf);
  copies = &probe.copies;
  copies->map(loop.getBeforeArguments(), loop.getInits());
  copies->map(test.counter, counter);
  copies->map(test.compare.getResult(),
              arith::ConstantIntOp::create(b, 1, 1).getResult());
  if (failed(probe.copy(*loop.getBeforeBody())))
    return nullptr;

  scf::ConditionOp exit = loop.getConditionOp();
  auto mayFault = [](Operation *op) {
    return op->getNumRegions() == 0 && !isMemoryEffectFree(op);
  };
  if (outcomeOf(exit.getCondition()) != true &&
      llvm::any_of(*loop.getAfterBody(),
                   [&](Operation &op) { return contains(&op, mayFault); }))
    return nullptr;
  probe.stopUnless(copies->lookupOrDefault(exit.getCondition()));
  for (auto [argument, passed] :
       llvm::zip_equal(loop.getAfterArguments(), exit.getArgs()))
    copies->map(argument, copies->lookupOrDefault(passed));
  if (failed(probe.copy(*loop.getAfterBody())))
    return nullptr;

  auto isIncrement = [&](Value value) {
    auto add = value.getDefiningOp<arith::AddIOp>();
    return add && add.getLhs() == counter && isOneInteger(add.getRhs());
  };
  for (auto [argument, start, yielded] :
       llvm::zip_equal(loop.getBeforeArguments(), loop.getInits(),
                       loop.getYieldOp().getOperands())) {
    Value next = copies->lookupOrDefault(yielded);
    argument == test.counter ? probe.expect(next, isIncrement)
                             : probe.expect(next, start);
  }
  Value stops = probe.finish();
  return getConstantIntValue(stops) ? nullptr : stops;
}

/// Whether `start` is where a counted search has left off.
static bool resumesSearch(Value start) {
  Operation *op = start.getDefiningOp();
  return isa_and_present<arith::MaxSIOp, arith::MaxUIOp>(op) &&
         op->getOperand(0).getDefiningOp<scf::ForOp>();
}

static LogicalResult searchByCounting(scf::WhileOp loop) {
  auto isLoop = [&](Operation *op) {
    return op != loop && isa<LoopLikeOpInterface>(op);
  };
  if (contains(loop, isLoop) || !containsOp<memref::LoadOp>(loop))
    return failure();
  hoistInvariants(loop);
  std::optional<BoundTest> test = findBoundTest(loop);
  OpOperand *start = test ? loop.getTiedLoopInit(test->counter) : nullptr;
  if (!start || resumesSearch(start->get()))
    return failure();

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Value bound = test->bound;
  Value one =
      arith::ConstantOp::create(b, b.getIntegerAttr(bound.getType(), 1));
  auto search = scf::ForOp::create(
      b, start->get(), bound, one, bound,
      [](OpBuilder &, Location, Value, ValueRange) {}, test->isUnsigned);
  b.setInsertionPointToStart(search.getBody());
  Value counter = search.getInductionVar(), found = search.getRegionIterArg(0),
        stops;
  auto probe = [&]() -> ValueList {
    stops = probeIteration(b, loop, *test, counter);
    return {stops ? arith::SelectOp::create(b, stops, counter, found) : found};
  };
  Value searches = arith::CmpIOp::create(b, CmpIPredicate::eq, found, bound);
  scf::YieldOp::create(b, emitIf(b, searches, found.getType(), probe,
                                 [&] { return ValueList{found}; }));
  if (!stops) {
    search.erase();
    one.getDefiningOp()->erase();
    return failure();
  }

  b.setInsertionPoint(loop);
  start->set(createCombiner(b, b.getLoc(),
                            test->isUnsigned ? CombiningKind::MAXUI
                                             : CombiningKind::MAXSI,
                            search.getResult(0), start->get(), {}));
  if (Attribute request = loop->removeAttr(requestAttrName))
    search->setAttr(requestAttrName, request);
  return success();
}

void multiramp::normalizeSearches(Operation *root, bool onlyRequested) {
  root->walk([&](scf::WhileOp loop) {
    bool staysAsWritten =
        onlyRequested || loop->getParentOfType<gpu::GPUFuncOp>();
    if ((staysAsWritten && !hasRequest(loop)) ||
        succeeded(searchByCounting(loop)))
      return;
    if (loop->removeAttr(requestAttrName) && wantsRemarks(loop))
      emitTaggedRemark(loop.getLoc(), RemarkTag::CarriedDependence)
          << "left scalar: a while loop has lanes only as a search, which "
             "counts up by 1 to a bound and changes nothing else until it ends";
  });
}
