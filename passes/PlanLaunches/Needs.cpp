#include "passes/PlanLaunches/Needs.h"

#include "lib/Analysis/Buffers.h"
#include "lib/IR/CheckMessages.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

namespace {
enum Direction : uint8_t { Flat = 0, Rising = 1, Falling = 2, Unknown = 3 };
} // namespace

static Direction times(Direction direction, Interval factor) {
  if (direction == Flat || direction == Unknown || factor.min >= 0)
    return direction;
  return factor.max <= 0 ? Direction(direction ^ Unknown) : Unknown;
}

static bool mentions(const Polynomial &value, const Symbol &variable) {
  return value.mentions([&](const Symbol &s) { return s == variable; });
}

/// How `value` moves when `variable` grows, whatever the other variables are.
static Direction directionOf(const Polynomial &value, const Symbol &variable) {
  unsigned all = Flat;
  for (const Term &term : value.terms()) {
    Direction direction = Flat;
    Interval others = Interval::exactly(term.coefficient);
    for (const Symbol &factor : term.factors) {
      if (!mentions(factor, variable))
        others = others * factor.range();
      else if (direction != Flat)
        return Unknown;
      else
        direction = factor.isVariable()
                        ? Rising
                        : directionOf(factor.dividend(), variable);
    }
    all |= times(direction, others);
  }
  return Direction(all);
}

/// As the runtime names it, and escaped for the message of an `mr.check`.
static std::string describeArgument(BlockArgument argument) {
  std::string text = "argument " + std::to_string(argument.getArgNumber());
  auto named = dyn_cast<NameLoc>(argument.getLoc());
  if (!named || named.getName().empty())
    return text;
  return text + " ('" + escapeForCheck(named.getName()) + "')";
}

static std::string describe(Value buffer) {
  Value root = underlyingBuffer(buffer);
  std::string view = root == buffer ? "" : "a view of ";
  if (auto argument = dyn_cast<BlockArgument>(root))
    if (isa<func::FuncOp>(argument.getOwner()->getParentOp()))
      return view + describeArgument(argument);
  return view + (root.getDefiningOp<memref::GetGlobalOp>() ? "a global"
                                                           : "a temporary");
}

template <typename Op>
static Polynomial pick(Prologue &prologue, const Polynomial &lhs,
                       const Polynomial &rhs) {
  Value first = prologue.valueOf(lhs);
  return prologue.remember(
      Op::create(prologue.b, first, prologue.valueOf(rhs)));
}

void Needs::enterLoop(Value variable, Value lower, Value upper, Value step) {
  box.push_back({prologue.analysis.variableFor(variable),
                 prologue.polynomialOf(lower),
                 lastOf(lower, upper, step),
                 {lower, upper}});
}

Polynomial Needs::lastOf(Value lower, Value upper, Value step) {
  Polynomial first = prologue.polynomialOf(lower),
             stride = prologue.polynomialOf(step);
  Polynomial span = prologue.polynomialOf(upper) - 1 - first;
  if (int64_t constant = stride.asConstant().value_or(0); constant > 0)
    return first + span.floorDiv(constant) * constant;
  if (!span.isValid())
    return span;
  Index turns = Index(b, prologue.valueOf(span)) /
                max(Index(b, prologue.valueOf(stride)), 1);
  return first + prologue.remember(turns.getValue(b)) * stride;
}

/// The corner of the box at which `value` is highest, or lowest.
std::optional<Polynomial> Needs::extremeOf(const Polynomial &value,
                                           bool highest) {
  Polynomial extreme = value;
  for (const Range &range : box) {
    Direction direction = directionOf(value, range.variable);
    Polynomial end =
        (direction == Rising) == highest ? range.last : range.first;
    if (direction == Unknown) {
      FailureOr<Polynomial> slope = value.coefficientOf(range.variable);
      if (failed(slope) || !prologue.isKnown(*slope) ||
          !prologue.isKnown(range.last))
        return std::nullopt;
      Value takesLast =
          compare(b, highest ? CmpIPredicate::sge : CmpIPredicate::slt,
                  {b, prologue.valueOf(*slope)}, 0);
      Value last = prologue.valueOf(range.last);
      end = prologue.remember(arith::SelectOp::create(
          b, takesLast, last, prologue.valueOf(range.first)));
    }
    extreme = extreme.substitute([&](const Symbol &variable) {
      return variable == range.variable ? end : variable;
    });
  }
  return prologue.isKnown(extreme) ? std::optional(extreme) : std::nullopt;
}

void Needs::note(Operation *op, Value buffer, std::optional<unsigned> dimension,
                 const Polynomial &size, const Polynomial &subscript) {
  if (!prologue.isKnown(size) || !subscript.isValid())
    return;
  std::optional<Polynomial> low = extremeOf(subscript, /*highest=*/false);
  std::optional<Polynomial> high = extremeOf(subscript, /*highest=*/true);
  if (!low || !high ||
      (low->range().min >= 0 && (size - *high).range().min > 0))
    return;
  Need need = {op, buffer, dimension, size, *low, *high, unlessEmpty};
  for (const Range &range : box)
    need.loopBounds.push_back(range.bounds);
  if (llvm::none_of(needs, [&](Need &other) { return widen(other, need); }))
    needs.push_back(std::move(need));
}

/// Makes `need` cover `other`, if they differ by constants as a stencil's do,
/// or are two corners of one access.
bool Needs::widen(Need &need, const Need &other) {
  if (need.buffer != other.buffer || need.dimension != other.dimension ||
      need.loopBounds != other.loopBounds)
    return false;
  std::optional<int64_t> lower = (other.low - need.low).asConstant();
  std::optional<int64_t> higher = (other.high - need.high).asConstant();
  if (!lower || !higher) {
    if (need.op != other.op)
      return false;
    need.low = pick<arith::MinSIOp>(prologue, need.low, other.low);
    need.high = pick<arith::MaxSIOp>(prologue, need.high, other.high);
    return true;
  }
  if (*lower < 0)
    need.low = other.low;
  if (*higher > 0)
    need.high = other.high;
  return true;
}

void Needs::emitCheck(const Need &need) {
  b.setLoc(need.op->getLoc());
  SmallVector<Value> shown = {prologue.valueOf(need.size),
                              prologue.valueOf(need.low),
                              prologue.valueOf(need.high)};
  // Compared without a sign, a negative subscript is too large.
  Value holds = b.createOrFold<arith::CmpIOp>(
      CmpIPredicate::ult, b.createOrFold<arith::MaxUIOp>(shown[2], shown[1]),
      shown[0]);
  for (auto [lower, upper] : need.loopBounds)
    holds = b.createOrFold<arith::OrIOp>(
        holds, b.createOrFold<arith::CmpIOp>(CmpIPredicate::sge, lower, upper));
  if (matchPattern(holds, m_One()))
    return;
  std::string has = need.dimension ? " has size {} in dimension " +
                                         std::to_string(*need.dimension)
                                   : " spans {} elements";
  CheckOp::create(b, holds,
                  describe(need.buffer) + has +
                      ", but the call needs indices {} to {}",
                  shown);
}

void Needs::emitChecks() {
  for (const Need &need : needs)
    emitCheck(need);
}
