// Clamps, bounds checks and narrow arithmetic keep a subscript from being a
// ramp, or put a mask on an access, but usually only near the borders of the
// iteration space. For each such op, this guesses the outcome away from the
// borders, and gives the condition under which the guess is right for a whole
// tile. A wrong guess only costs speed.

#include "passes/VectorizeLoops/Prove/Plan.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;
using arith::CmpIPredicate;

/// With factors below this, an operand cannot wrap by 2^64 or more within a
/// tile.
static constexpr int64_t maxFactor = 1 << 20;

namespace {
/// An operand, as it is in the interior, and its extremes over a tile.
struct Side {
  Polynomial value;
  SymbolicRange range;
  /// Whether it moves with the loop's own lanes.
  bool moves;
};

class InteriorFinder {
public:
  InteriorFinder(Plan &plan, scf::ForOp loop)
      : plan(plan), analysis(plan.values), loop(loop),
        counter(analysis.variableFor(loop.getInductionVar())),
        interior(plan.loops[loop].interior) {}

  void visit(Operation *op);

private:
  Polynomial valueOf(Value value);
  std::optional<Side> sideOf(const Polynomial &value);
  FailureOr<SymbolicRange> rangeOverTile(const Symbol &variable);
  std::optional<int64_t> valueMidway(const Polynomial &value);

  void requireOrder(const SymbolicRange &low, const SymbolicRange &high,
                    bool allowsEqual) {
    interior.conditions.push_back({low, high, allowsEqual});
  }
  void requireNonNegative(const Side &side) {
    requireOrder({0, 0}, side.range, true);
  }
  void replace(Operation *op, Value replacement, const Polynomial &value) {
    interior.replacements[op] = replacement;
    assumed[op->getResult(0)] = value;
  }

  void visitExtremum(Operation *op);
  void visitComparison(arith::CmpIOp compare);
  void visitDivision(Operation *op);
  bool endsNear(const Polynomial &end);
  bool visitWrapAround(Operation *op);
  void visitCastToFloat(Operation *op);
  void visitNarrowOp(Operation *op);
  void visitZeroExtension(Operation *op);

  Plan &plan;
  IndexAnalysis &analysis;
  scf::ForOp loop;
  Symbol counter;
  Interior &interior;
  DenseMap<Value, Polynomial> assumed;
};
} // namespace

Polynomial InteriorFinder::valueOf(Value value) {
  return analysis.polynomial(value).substitute([&](const Symbol &variable) {
    auto found = assumed.find(analysis.sourceOf(variable));
    return found != assumed.end() ? found->second : Polynomial(variable);
  });
}

FailureOr<SymbolicRange> InteriorFinder::rangeOverTile(const Symbol &variable) {
  Value source = analysis.sourceOf(variable);
  scf::ForOp counted = findLoopCountedBy(source);
  if (counted && plan.scope->isAncestor(counted)) {
    LoopPlan *lanes = plan.vectorLoop(counted);
    if (counted->isAncestor(loop))
      return SymbolicRange{variable, Polynomial(variable) +
                                         (lanes ? lanes->lanes - 1 : 0)};
    FailureOr<SymbolicRange> trips =
        extremesOf(valueOf(counted.getUpperBound()),
                   [&](const Symbol &other) { return rangeOverTile(other); });
    // The tiles of an inner vector loop have an interior of their own.
    if (failed(trips) || (lanes && !lanes->isWhole))
      return failure();
    return SymbolicRange{0, trips->last - 1};
  }
  bool isScratch =
      isa<MemRefType>(source.getType()) && isDefinedInside(source, plan.scope);
  if (isDefinedInside(source, loop) || plan.variation.of(source) != 0 ||
      isScratch)
    return failure();
  return SymbolicRange{variable, variable};
}

std::optional<Side> InteriorFinder::sideOf(const Polynomial &value) {
  FailureOr<Span> span = Span::of(
      value, [&](const Symbol &variable) { return rangeOverTile(variable); });
  auto isSmall = [](const Sweep &sweep) {
    return Interval{-maxFactor, maxFactor}.contains(sweep.factor.range());
  };
  // A remainder (modulo) that wraps twice or more is periodic, and has no
  // single border.
  auto isCounter = [&](const Symbol &variable) { return variable == counter; };
  auto isOwn = [&](const Sweep &sweep) {
    return sweep.range.first.mentions(isCounter);
  };
  if (failed(span) || !llvm::all_of(span->sweeps, isSmall) ||
      llvm::count_if(span->sweeps, isOwn) > 1)
    return std::nullopt;
  FailureOr<SymbolicRange> range = span->extremes();
  if (failed(range))
    return std::nullopt;
  return Side{value, *range, value.mentions(isCounter)};
}

/// The operand's value in the middle of the loop, if it depends on induction
/// variables alone.
std::optional<int64_t> InteriorFinder::valueMidway(const Polynomial &value) {
  auto midway = [&](const Symbol &variable) -> Polynomial {
    if (variable == counter)
      return std::min<int64_t>(counter.range().max / 2, maxFactor);
    return isDefinedInside(analysis.sourceOf(variable), loop) ? Polynomial(0)
                                                              : variable;
  };
  return value.substitute(midway).asConstant();
}

void InteriorFinder::visitExtremum(Operation *op) {
  std::optional<Side> lhs = sideOf(valueOf(op->getOperand(0)));
  std::optional<Side> rhs = sideOf(valueOf(op->getOperand(1)));
  if (!lhs || !rhs || lhs->moves == rhs->moves)
    return;
  bool isMin = isa<arith::MinSIOp, arith::MinUIOp>(op);
  std::optional<int64_t> difference = valueMidway(lhs->value - rhs->value);
  bool picksLhs = difference ? (*difference <= 0) == isMin : lhs->moves;
  const Side &low = picksLhs == isMin ? *lhs : *rhs,
             &high = picksLhs == isMin ? *rhs : *lhs;
  requireOrder(low.range, high.range, true);
  if (isa<arith::MinUIOp, arith::MaxUIOp>(op))
    requireNonNegative(low);
  replace(op, op->getOperand(picksLhs ? 0 : 1), (picksLhs ? lhs : rhs)->value);
}

static bool containsLoad(Region &region) {
  return llvm::any_of(llvm::make_pointer_range(region.getOps()),
                      containsOp<memref::LoadOp>);
}

/// The outcome that lets the guarded accesses run, where the use shows it.
static std::optional<bool> enablingOutcome(arith::CmpIOp compare) {
  for (Operation *user : compare->getUsers()) {
    if (isa<arith::AndIOp, arith::OrIOp, CheckOp>(user))
      return !isa<arith::OrIOp>(user);
    if (auto branch = dyn_cast<scf::IfOp>(user))
      return containsLoad(branch.getThenRegion()) ||
             !containsLoad(branch.getElseRegion());
  }
  return std::nullopt;
}

void InteriorFinder::visitComparison(arith::CmpIOp compare) {
  using enum CmpIPredicate;
  std::optional<Side> lhs = sideOf(valueOf(compare.getLhs()));
  std::optional<Side> rhs = sideOf(valueOf(compare.getRhs()));
  if (!lhs || !rhs || lhs->moves == rhs->moves)
    return;
  CmpIPredicate predicate = compare.getPredicate();
  bool outcome = predicate == ne;
  if (predicate == eq || predicate == ne) {
    interior.conditions.push_back({lhs->range, rhs->range, false, true});
  } else {
    bool asksBelow = llvm::is_contained({slt, sle, ult, ule}, predicate);
    std::optional<int64_t> difference = valueMidway(lhs->value - rhs->value);
    std::optional<bool> enabling = enablingOutcome(compare);
    bool isBelow = difference ? *difference < 0
                   : enabling ? *enabling == asksBelow
                              : lhs->moves;
    outcome = isBelow == asksBelow;
    bool equalIsTrue = llvm::is_contained({sle, sge, ule, uge}, predicate);
    const Side &low = isBelow ? *lhs : *rhs, &high = isBelow ? *rhs : *lhs;
    requireOrder(low.range, high.range, equalIsTrue == outcome);
    if (llvm::is_contained({ult, ule, ugt, uge}, predicate))
      requireNonNegative(low);
  }
  OpBuilder builder(compare);
  interior.replacements[compare] =
      arith::ConstantIntOp::create(builder, compare.getLoc(), outcome, 1);
}

/// Whether the loop, or the one of which it is a task's share, ends about at
/// `end`.
bool InteriorFinder::endsNear(const Polynomial &end) {
  auto isNear = [&](Value value) {
    return (valueOf(value) - end).asConstant().has_value();
  };
  return isNear(loop.getUpperBound()) ||
         llvm::any_of(
             arithmeticBehind(loop.getUpperBound(),
                              loop->getParentOfType<FunctionOpInterface>()),
             [&](Value value) {
               auto limit = value.getDefiningOp<arith::MinSIOp>();
               return limit && llvm::any_of(limit->getOperands(), isNear);
             });
}

/// A remainder by about the trip count, as at a periodic edge, has one quotient
/// throughout the interior. False if `op` is no such remainder or quotient.
bool InteriorFinder::visitWrapAround(Operation *op) {
  Value dividend = op->getOperand(0), by = op->getOperand(1);
  std::optional<Side> side = sideOf(valueOf(dividend));
  Polynomial period = valueOf(by) + (isa<arith::AndIOp>(op) ? 1 : 0);
  std::optional<Side> limit = sideOf(period);
  if (!side || !side->moves || !limit || limit->moves)
    return false;

  std::optional<int64_t> constant = period.asConstant(),
                         midway = valueMidway(side->value);
  int64_t quotient = 0;
  if (constant) {
    Interval reach = side->value.range();
    if (!midway || *constant < 1 ||
        (isa<arith::AndIOp>(op) && !llvm::isPowerOf2_64(*constant)) ||
        !Interval::ofSignedBits(32).contains(reach) ||
        reach.max - reach.min > *constant ||
        *constant < 4 * plan.loops[loop].lanes)
      return false;
    quotient = llvm::divideFloorSigned(*midway, *constant);
  } else {
    auto isInPeriod = [&](const Symbol &variable) {
      return period.mentions(
          [&](const Symbol &other) { return other == variable; });
    };
    quotient = side->value.mentions(isInPeriod) &&
               !(side->value - period).mentions(isInPeriod);
    if (isa<arith::AndIOp>(op) || (quotient == 0 && !endsNear(period)))
      return false;
  }
  std::optional<Side> rest = sideOf(side->value - period * quotient);
  if (!rest || quotient < 0 || quotient > 1)
    return false;

  requireNonNegative(*side);
  requireNonNegative(*rest);
  requireOrder(rest->range, limit->range, false);
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantOp::create(b, b.getIntegerAttr(by.getType(), value));
  };
  if (isa<arith::FloorDivSIOp>(op)) {
    replace(op, number(quotient), quotient);
    return true;
  }
  Value result = dividend;
  if (quotient == 1) {
    result =
        arith::SubIOp::create(b, dividend, constant ? number(*constant) : by,
                              arith::IntegerOverflowFlags::nsw);
    plan.addressing.insert(result);
  }
  replace(op, result, rest->value);
  return true;
}

/// Few machines convert 64-bit lanes to floats, and all convert 32-bit ones.
void InteriorFinder::visitCastToFloat(Operation *op) {
  auto cast = op->getOperand(0).getDefiningOp<arith::IndexCastOp>();
  std::optional<Side> side = cast && cast.getType().isInteger(64)
                                 ? sideOf(valueOf(cast.getIn()))
                                 : std::nullopt;
  if (!side || !side->moves)
    return;
  int64_t least = isa<arith::UIToFPOp>(op) ? 0 : INT32_MIN;
  if (Interval{least, INT32_MAX}.contains(side->value.range()))
    return;
  requireOrder({least, least}, side->range, true);
  requireOrder(side->range, {INT32_MAX, INT32_MAX}, true);
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value narrow = arith::IndexCastOp::create(b, b.getI32Type(), cast.getIn());
  interior.replacements[op] =
      arith::SIToFPOp::create(b, op->getResult(0).getType(), narrow);
}

/// Truncating division floors where the dividend is not negative.
void InteriorFinder::visitDivision(Operation *op) {
  Value dividend = op->getOperand(0), by = op->getOperand(1);
  std::optional<Side> side = sideOf(valueOf(dividend));
  int64_t divisor = getConstantIntValue(by).value_or(0);
  if (!side || !side->moves || divisor < 1 ||
      plan.subscripts.range(dividend).min >= 0)
    return;
  requireNonNegative(*side);
  OpBuilder builder(op);
  Location loc = op->getLoc();
  Value result = arith::FloorDivSIOp::create(builder, loc, dividend, by);
  if (isa<arith::RemSIOp, arith::RemUIOp>(op)) {
    auto exact = arith::IntegerOverflowFlags::nsw;
    result = arith::SubIOp::create(
        builder, loc, dividend,
        arith::MulIOp::create(builder, loc, result, by, exact), exact);
  }
  interior.replacements[op] = result;
}

/// 32-bit arithmetic is as good as `index` arithmetic where it does not wrap.
void InteriorFinder::visitNarrowOp(Operation *op) {
  Value result = op->getResult(0), source = op->getOperand(0);
  if (!result.getType().isInteger(32))
    return;
  Polynomial known = analysis.polynomial(result);
  if (known != analysis.variableFor(result))
    return;
  Polynomial value = valueOf(source);
  if (op->getNumOperands() == 2) {
    Polynomial other = valueOf(op->getOperand(1));
    value = isa<arith::AddIOp>(op)   ? value + other
            : isa<arith::SubIOp>(op) ? value - other
                                     : value * other;
  }
  std::optional<Side> side = sideOf(value);
  if (!side || !side->moves)
    return;
  requireOrder({INT32_MIN, INT32_MIN}, side->range, true);
  requireOrder(side->range, {INT32_MAX, INT32_MAX}, true);

  OpBuilder builder(op);
  Location loc = op->getLoc();
  if (source.getType().isIndex())
    source =
        arith::IndexCastOp::create(builder, loc, builder.getI64Type(), source);
  Operation *exact =
      op->getNumOperands() == 2
          ? builder.clone(*op)
          : arith::TruncIOp::create(builder, loc, result.getType(), source);
  exact->setAttr("overflowFlags",
                 builder.getAttr<arith::IntegerOverflowFlagsAttr>(
                     arith::IntegerOverflowFlags::nsw));
  plan.addressing.insert(exact->getResult(0));
  replace(op, exact->getResult(0), value);
}

void InteriorFinder::visitZeroExtension(Operation *op) {
  Value source = op->getOperand(0);
  std::optional<Side> side = sideOf(valueOf(source));
  if (!side || !side->moves || analysis.range(source).min >= 0 ||
      !source.getType().isInteger(32))
    return;
  requireNonNegative(*side);
  OpBuilder builder(op);
  Type type = op->getResult(0).getType();
  replace(op,
          type.isIndex()
              ? arith::IndexCastOp::create(builder, op->getLoc(), type, source)
                    .getResult()
              : arith::ExtSIOp::create(builder, op->getLoc(), type, source)
                    .getResult(),
          side->value);
}

void InteriorFinder::visit(Operation *op) {
  auto fitsIndex = [](Type type) {
    return type.isSignlessIntOrIndex() && bitsOf(type) <= 64;
  };
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return visitCastToFloat(op);
  if (!llvm::all_of(op->getOperandTypes(), fitsIndex) ||
      !llvm::all_of(op->getResultTypes(), fitsIndex))
    return;
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    visitComparison(compare);
  else if (isa<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>(
               op))
    visitExtremum(op);
  else if (!plan.addressing.contains(op->getResult(0)) ||
           (isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp,
                arith::AndIOp>(op) &&
            visitWrapAround(op)))
    return;
  else if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
               op))
    visitDivision(op);
  else if (isa<arith::IndexCastUIOp, arith::ExtUIOp>(op) &&
           !op->getResult(0).getType().isInteger(32))
    visitZeroExtension(op);
  else if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::TruncIOp,
               arith::IndexCastOp>(op))
    visitNarrowOp(op);
}

void vectorize::findInteriors(Plan &plan) {
  SmallVector<Value> roots(plan.addressing.begin(), plan.addressing.end());
  walkNest(plan.scope, [&](Operation *op) {
    if (auto branch = dyn_cast<scf::IfOp>(op))
      roots.push_back(branch.getCondition());
    else if (auto check = dyn_cast<CheckOp>(op); check && !plan.machine->isGPU)
      roots.push_back(check.getCondition());
  });
  DenseSet<Value> relevant = arithmeticBehind(roots, plan.scope);
  if (!plan.machine->isGPU)
    walkNest(plan.scope, [&](Operation *op) {
      if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
        relevant.insert(op->getResult(0));
    });

  for (auto &[op, loop] : plan.loops) {
    auto counted = cast<scf::ForOp>(op);
    if (!loop.isVector() || loop.isLaneWise() ||
        plan.variation.of(counted.getUpperBound()) != 0)
      continue;
    SmallVector<Operation *> candidates;
    walkNest(op, [&, dim = loop.dim](Operation *inner) {
      if (inner->getNumResults() == 1 &&
          relevant.contains(inner->getResult(0)) &&
          (plan.variation.of(inner->getResult(0)) & dim))
        candidates.push_back(inner);
    });
    InteriorFinder finder(plan, counted);
    for (Operation *candidate : candidates)
      finder.visit(candidate);
  }
}
