// A `while` loop whose only test compares a counter with a fixed bound becomes
// a `for` loop, which can have lanes and threads:
//
//   i = n - 1                    trips = n - 1 >= 0 ? n : 0
//   while i >= 0                 for k in 0..trips
//     body(i)             ->       body(n - 1 - k)
//     i -= 1                     i = n - 1 - trips
//
// Upstream's rewrite takes only a signed `<`, and assumes that the counter does
// not wrap.

#include "passes/Import/Convert/Convert.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Requests.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arith;
using namespace multiramp;

namespace {
/// The loop goes on while `tested predicate bound` holds.
struct CountingTest {
  BlockArgument counter;
  /// What each iteration adds to the counter.
  APInt step;
  IntegerOverflowFlags stepFlags;
  /// Whether the tested value is the counter's next one, as in `do ... while`.
  bool testsNext;
  CmpIPredicate predicate;
  Value bound;

  bool isUnsigned() const {
    using enum CmpIPredicate;
    return llvm::is_contained({ult, ule, ugt, uge}, predicate);
  }
  bool includesBound() const {
    using enum CmpIPredicate;
    return llvm::is_contained({sle, ule, sge, uge}, predicate);
  }
  bool countsDown() const { return step.isNegative(); }

  /// The last value in the direction of counting.
  APInt getLimit() const {
    unsigned width = step.getBitWidth();
    if (countsDown())
      return isUnsigned() ? APInt::getMinValue(width)
                          : APInt::getSignedMinValue(width);
    return isUnsigned() ? APInt::getMaxValue(width)
                        : APInt::getSignedMaxValue(width);
  }

  /// Whether wrapping would give poison, which the test would then use.
  bool forbidsWrapping() const {
    return bitEnumContainsAll(stepFlags, isUnsigned()
                                             ? IntegerOverflowFlags::nuw
                                             : IntegerOverflowFlags::nsw);
  }

  /// Whether a step may pass both the bound and the limit.
  bool maySkipBound() const {
    if (forbidsWrapping() || (step.abs().isOne() && !includesBound()))
      return false;
    APInt end;
    if (!matchPattern(bound, m_ConstantInt(&end)))
      return true;
    APInt room = countsDown() ? end - getLimit() : getLimit() - end;
    return room.ult(step.abs() - !includesBound());
  }
};
} // namespace

/// The value of the first region that `value` names in the second.
static Value traceToHeader(scf::WhileOp loop, Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || argument.getOwner() != loop.getAfterBody())
    return value;
  return loop.getConditionOp().getArgs()[argument.getArgNumber()];
}

static Value findNext(scf::WhileOp loop, BlockArgument variable) {
  return traceToHeader(loop,
                       loop.getYieldOp().getOperand(variable.getArgNumber()));
}

/// Whether `value` is the same in all iterations, by at most a few pure ops.
static bool isFixed(scf::WhileOp loop, Value value, int depth = 4) {
  if (!loop->isAncestor(value.getParentBlock()->getParentOp()))
    return true;
  if (auto variable = dyn_cast<BlockArgument>(value))
    return findNext(loop, variable) == variable;
  Operation *op = value.getDefiningOp();
  return depth > 0 && op->getNumRegions() == 0 && isPure(op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isFixed(loop, operand, depth - 1);
         });
}

/// Computes a fixed value of the first region before the loop.
static Value hoist(OpBuilder &b, scf::WhileOp loop, Value value) {
  if (value.getParentBlock() != loop.getBeforeBody())
    return value;
  if (auto variable = dyn_cast<BlockArgument>(value))
    return loop.getInits()[variable.getArgNumber()];
  IRMapping hoisted;
  for (Value operand : value.getDefiningOp()->getOperands())
    hoisted.map(operand, hoist(b, loop, operand));
  b.clone(*value.getDefiningOp(), hoisted);
  return hoisted.lookup(value);
}

static CmpIPredicate swapSides(CmpIPredicate predicate) {
  using enum CmpIPredicate;
  for (auto [a, b] : {std::pair(slt, sgt), {sle, sge}, {ult, ugt}, {ule, uge}})
    if (predicate == a || predicate == b)
      return predicate == a ? b : a;
  return predicate;
}

static std::optional<CountingTest> matchCounter(scf::WhileOp loop,
                                                BlockArgument counter,
                                                CmpIOp compare, unsigned side) {
  Value next = findNext(loop, counter), tested = compare->getOperand(side);
  Operation *update = next.getDefiningOp();
  if ((tested != counter && tested != next) ||
      !isa_and_present<AddIOp, SubIOp>(update))
    return std::nullopt;
  Value old = update->getOperand(0), amount = update->getOperand(1);
  if (isa<AddIOp>(update) && matchPattern(old, m_Constant()))
    std::swap(old, amount);
  APInt step;
  if (traceToHeader(loop, old) != counter ||
      !matchPattern(traceToHeader(loop, amount), m_ConstantInt(&step)) ||
      step.getBitWidth() < 8 || step.getBitWidth() > 64 || step.isZero() ||
      step.isMinSignedValue())
    return std::nullopt;
  IntegerOverflowFlags flags = cast<ArithIntegerOverflowFlagsInterface>(update)
                                   .getOverflowAttr()
                                   .getValue();
  // To `nuw`, a negative amount is a large one in the other direction.
  if (step.isNegative())
    flags = flags & IntegerOverflowFlags::nsw;
  CountingTest test = {counter,
                       isa<SubIOp>(update) ? -step : step,
                       flags,
                       tested == next,
                       side == 0 ? compare.getPredicate()
                                 : swapSides(compare.getPredicate()),
                       compare->getOperand(1 - side)};
  using enum CmpIPredicate;
  bool nearsBound =
      test.predicate == ne ? step.abs().isOne()
      : test.countsDown()
          ? llvm::is_contained({sgt, sge, ugt, uge}, test.predicate)
          : llvm::is_contained({slt, sle, ult, ule}, test.predicate);
  if (!nearsBound || !isFixed(loop, test.bound))
    return std::nullopt;
  // A counter that skips its bound fails the call. That is allowed for 64 bits,
  // and harmless where the step is a power of two: such a loop would not end.
  if (test.maySkipBound() && step.getBitWidth() < 64 &&
      !step.abs().isPowerOf2())
    return std::nullopt;
  return test;
}

static std::optional<CountingTest> matchTest(scf::WhileOp loop) {
  auto compare = loop.getConditionOp().getCondition().getDefiningOp<CmpIOp>();
  if (!compare || compare->getBlock() != loop.getBeforeBody())
    return std::nullopt;
  for (BlockArgument counter : loop.getBeforeArguments())
    for (unsigned side : {0, 1})
      if (auto test = matchCounter(loop, counter, compare, side))
        return test;
  return std::nullopt;
}

namespace {
/// The first region of a `while` loop runs once more than the second. So either
/// the second is empty and the `for` loop runs once more too, or the first is
/// repeated after the `for` loop.
class CountedLoopWriter {
public:
  CountedLoopWriter(scf::WhileOp loop, const CountingTest &test)
      : b(loop.getLoc(), loop), loop(loop), test(test),
        position(test.counter.getArgNumber()), type(test.counter.getType()),
        start(loop.getInits()[position]),
        runsOnceMore(test.testsNext &&
                     llvm::hasSingleElement(*loop.getAfterBody()) &&
                     llvm::all_of(loop.getResultTypes(), isElementType)) {}

  void replaceLoop() {
    // Repeating the loops inside would double the code at each level.
    if (!runsOnceMore && llvm::any_of(*loop.getBeforeBody(), [](Operation &op) {
          return op.getNumRegions() != 0;
        }))
      return;
    Value bound = hoist(b, loop, test.bound);
    Value trips = countTrips(bound);
    if (runsOnceMore)
      trips = b.createOrFold<AddIOp>(trips, ConstantIndexOp::create(b, 1));

    SmallVector<Value> carried = loop.getInits();
    carried.erase(carried.begin() + position);
    SmallVector<Value> exits = listExits(carried);
    bool keepsBounds = !test.testsNext && test.predicate == CmpIPredicate::slt;
    Value lower = keepsBounds ? start : ConstantIndexOp::create(b, 0);
    Value step =
        keepsBounds ? constant(test.step) : ConstantIndexOp::create(b, 1);
    auto counted =
        scf::ForOp::create(b, lower, keepsBounds ? bound : trips, step, carried,
                           [](OpBuilder &, Location, Value, ValueRange) {});
    if (Attribute request = loop->getAttr(requestAttrName))
      counted->setAttr(requestAttrName, request);

    b.setInsertionPointToStart(counted.getBody());
    Value counter = counted.getInductionVar();
    fillBody(counted, keepsBounds ? counter : counterAt(counter), exits);

    b.setInsertionPoint(loop);
    finish(counted, counterAt(trips, /*mayWrap=*/runsOnceMore), exits);
    loop.erase();
  }

private:
  Value constant(const APInt &value) {
    return ConstantOp::create(b, IntegerAttr::get(type, value));
  }

  Value toIndex(Value value, bool isUnsigned) {
    if (type.isIndex())
      return value;
    return isUnsigned ? b.createOrFold<IndexCastUIOp>(b.getIndexType(), value)
                      : b.createOrFold<IndexCastOp>(b.getIndexType(), value);
  }

  /// From `from` to `to` in the direction of counting, as an unsigned number.
  Value measure(Value from, Value to) {
    return test.countsDown() ? b.createOrFold<SubIOp>(from, to)
                             : b.createOrFold<SubIOp>(to, from);
  }

  /// How often the test holds.
  Value countTrips(Value bound) {
    unsigned width = test.step.getBitWidth();
    Value first = start;
    if (test.testsNext)
      first = b.createOrFold<AddIOp>(start, constant(test.step));
    Value enters = b.createOrFold<CmpIOp>(test.predicate, first, bound);
    Value stride = constant(test.step.abs());
    Value distance = measure(first, bound);
    if (!test.includesBound())
      distance = b.createOrFold<SubIOp>(distance, constant(APInt(width, 1)));
    Value last = b.createOrFold<DivUIOp>(distance, stride);
    if (test.maySkipBound()) {
      Value room = measure(first, constant(test.getLimit()));
      Value fits = b.createOrFold<CmpIOp>(
          CmpIPredicate::ult, last, b.createOrFold<DivUIOp>(room, stride));
      Value always = ConstantIntOp::create(b, 1, 1);
      cf::AssertOp::create(b, b.createOrFold<SelectOp>(enters, fits, always),
                           "the loop's counter would wrap around");
    }
    last = toIndex(last, /*isUnsigned=*/true);
    // No call lasts that long, and the count stays positive.
    if (width == 64)
      last = b.createOrFold<MinUIOp>(last,
                                     ConstantIndexOp::create(b, INT64_MAX - 2));
    Value trips = b.createOrFold<AddIOp>(last, ConstantIndexOp::create(b, 1));
    return b.createOrFold<SelectOp>(enters, trips,
                                    ConstantIndexOp::create(b, 0));
  }

  /// Whether the counter may wrap within the loop, which still counts rightly.
  bool wrapsOnTheWay() const {
    if (test.forbidsWrapping())
      return false;
    if (test.predicate == CmpIPredicate::ne)
      return true;
    APInt first;
    if (!test.testsNext || !matchPattern(start, m_ConstantInt(&first)))
      return test.testsNext;
    APInt limit = test.getLimit();
    return (test.countsDown() ? first - limit : limit - first)
        .ult(test.step.abs());
  }

  Value counterAt(Value iteration, bool mayWrap = false) {
    Value step = ConstantIndexOp::create(b, test.step.getSExtValue());
    Value moved = b.createOrFold<MulIOp>(iteration, step);
    Value wide =
        b.createOrFold<AddIOp>(moved, toIndex(start, test.isUnsigned()));
    if (type.isIndex())
      return wide;
    wide = b.createOrFold<IndexCastOp>(b.getI64Type(), wide);
    if (type.isInteger(64))
      return wide;
    // The flag lets a subscript of the narrow counter be a ramp.
    auto flag = test.isUnsigned() ? IntegerOverflowFlags::nuw
                                  : IntegerOverflowFlags::nsw;
    return TruncIOp::create(
        b, type, wide,
        mayWrap || wrapsOnTheWay() ? IntegerOverflowFlags::none : flag);
  }

  /// The values of the first region that the `for` loop yields: the next value
  /// of each variable, and then the results that are none of these.
  SmallVector<Value> listExits(SmallVector<Value> &carried) {
    SmallVector<Value> exits;
    for (BlockArgument variable : loop.getBeforeArguments())
      if (variable != test.counter)
        exits.push_back(findNext(loop, variable));
    if (!runsOnceMore)
      return exits;
    for (auto [result, value] :
         llvm::zip_equal(loop.getResults(), loop.getConditionOp().getArgs())) {
      if (result.use_empty() || llvm::is_contained(exits, value) ||
          value == findNext(loop, test.counter))
        continue;
      exits.push_back(value);
      carried.push_back(ub::PoisonOp::create(b, value.getType()));
    }
    return exits;
  }

  IRMapping mapVariables(ValueRange carried, Value counter) {
    SmallVector<Value> values = carried;
    values.insert(values.begin() + position, counter);
    IRMapping mapping;
    mapping.map(loop.getBeforeArguments(), values);
    return mapping;
  }

  void copyHeader(IRMapping &mapping) {
    for (Operation &op : loop.getBeforeBody()->without_terminator())
      b.clone(op, mapping);
  }

  void fillBody(scf::ForOp counted, Value counter, ValueRange exits) {
    IRMapping mapping = mapVariables(counted.getRegionIterArgs(), counter);
    copyHeader(mapping);
    Block *body = loop.getAfterBody();
    for (auto [argument, value] :
         llvm::zip_equal(body->getArguments(), loop.getConditionOp().getArgs()))
      argument.replaceAllUsesWith(mapping.lookupOrDefault(value));
    counted.getBody()->getOperations().splice(
        counted.getBody()->end(), body->getOperations(), body->begin(),
        body->getTerminator()->getIterator());
    scf::YieldOp::create(b, llvm::map_to_vector(exits, [&](Value value) {
                           return mapping.lookupOrDefault(value);
                         }));
  }

  void finish(scf::ForOp counted, Value counter, ValueRange exits) {
    IRMapping mapping;
    if (runsOnceMore) {
      mapping.map(exits, counted.getResults());
      mapping.map(next, counter);
    } else {
      mapping = mapVariables(counted.getResults(), counter);
      copyHeader(mapping);
    }
    for (auto [result, value] :
         llvm::zip_equal(loop.getResults(), loop.getConditionOp().getArgs()))
      result.replaceAllUsesWith(mapping.lookupOrDefault(value));
  }

  ImplicitLocOpBuilder b;
  scf::WhileOp loop;
  const CountingTest &test;
  unsigned position;
  Type type;
  Value start;
  Value next = findNext(loop, test.counter);
  bool runsOnceMore;
};
} // namespace

void importing::raiseCountedLoops(ModuleOp module) {
  module.walk([](scf::WhileOp loop) {
    if (loop->getParentOfType<gpu::GPUFuncOp>())
      return;
    if (std::optional<CountingTest> test = matchTest(loop))
      CountedLoopWriter(loop, *test).replaceLoop();
  });
}
