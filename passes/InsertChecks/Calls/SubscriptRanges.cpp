#include "passes/InsertChecks/Calls/SubscriptRanges.h"

#include "lib/Analysis/Buffers.h"
#include "lib/IR/CheckMessages.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;
using arith::CmpIPredicate;

namespace {
enum Trend : uint8_t { Flat = 0, Rising = 1, Falling = 2, Unknown = 3 };
} // namespace

static Trend times(Trend trend, Interval factor) {
  if (trend == Flat || trend == Unknown || factor.min >= 0)
    return trend;
  return factor.max <= 0 ? Trend(trend ^ Unknown) : Unknown;
}

static bool mentions(const Polynomial &value, const Symbol &variable) {
  return value.mentions([&](const Symbol &s) { return s == variable; });
}

/// How `value` moves when `variable` grows, whatever the other variables are.
static Trend trendOf(const Polynomial &value, const Symbol &variable) {
  unsigned all = Flat;
  for (const Term &term : value.terms()) {
    Trend trend = Flat;
    Interval others = Interval::exactly(term.coefficient);
    for (const Symbol &factor : term.factors) {
      if (!mentions(factor, variable))
        others = others * factor.range();
      else if (trend != Flat)
        return Unknown;
      else
        trend =
            factor.isVariable() ? Rising : trendOf(factor.dividend(), variable);
    }
    all |= times(trend, others);
  }
  return Trend(all);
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

void SubscriptRanges::enterLoop(Value variable, Value lower, Value upper,
                                Value step) {
  loops.push_back({prologue.analysis.variableFor(variable),
                   prologue.polynomialOf(lower),
                   lastOf(lower, upper, step),
                   {lower, upper}});
}

Polynomial SubscriptRanges::lastOf(Value lower, Value upper, Value step) {
  Polynomial first = prologue.polynomialOf(lower),
             stride = prologue.polynomialOf(step);
  Polynomial span = prologue.polynomialOf(upper) - 1 - first;
  if (int64_t constant = stride.asConstant().value_or(0); constant > 0)
    return first + span.floorDiv(constant) * constant;
  if (!span.isValid())
    return span;
  Index distance(b, prologue.valueOf(span));
  Index steps = distance / max(Index(b, prologue.valueOf(stride)), 1);
  return first + prologue.remember(steps.getValue(b)) * stride;
}

/// The highest or lowest value that `value` really takes. `extremesOf` gives
/// only bounds, which would refuse valid calls.
std::optional<Polynomial> SubscriptRanges::extremeOf(const Polynomial &value,
                                                     bool highest) {
  Polynomial extreme = value;
  for (const KnownLoop &loop : loops) {
    Trend trend = trendOf(value, loop.variable);
    Polynomial end = (trend == Rising) == highest ? loop.last : loop.first;
    if (trend == Unknown) {
      FailureOr<Polynomial> slope = value.coefficientOf(loop.variable);
      if (failed(slope) || !prologue.isKnown(*slope) ||
          !prologue.isKnown(loop.last))
        return std::nullopt;
      Value takesLast =
          compare(b, highest ? CmpIPredicate::sge : CmpIPredicate::slt,
                  {b, prologue.valueOf(*slope)}, 0);
      Value last = prologue.valueOf(loop.last);
      end = prologue.remember(arith::SelectOp::create(
          b, takesLast, last, prologue.valueOf(loop.first)));
    }
    extreme = extreme.substitute([&](const Symbol &variable) {
      return variable == loop.variable ? end : variable;
    });
  }
  return prologue.isKnown(extreme) ? std::optional(extreme) : std::nullopt;
}

void SubscriptRanges::note(Operation *op, Value buffer,
                           std::optional<unsigned> dimension,
                           const Polynomial &size,
                           const Polynomial &subscript) {
  if (!prologue.isKnown(size) || !subscript.isValid())
    return;
  std::optional<Polynomial> low = extremeOf(subscript, /*highest=*/false);
  std::optional<Polynomial> high = extremeOf(subscript, /*highest=*/true);
  if (!low || !high ||
      (low->range().min >= 0 && (size - *high).range().min > 0))
    return;
  UsedRange range = {op, buffer, dimension, size, *low, *high, unlessEmpty};
  for (const KnownLoop &loop : loops)
    range.loopBounds.push_back(loop.bounds);
  if (llvm::none_of(used,
                    [&](UsedRange &other) { return widen(other, range); }))
    used.push_back(std::move(range));
}

/// Makes `range` cover `other`, if they differ by constants as a stencil's do,
/// or are two corners of one access.
bool SubscriptRanges::widen(UsedRange &range, const UsedRange &other) {
  if (range.buffer != other.buffer || range.dimension != other.dimension ||
      range.loopBounds != other.loopBounds)
    return false;
  std::optional<int64_t> lower = (other.low - range.low).asConstant();
  std::optional<int64_t> higher = (other.high - range.high).asConstant();
  if (!lower || !higher) {
    if (range.op != other.op)
      return false;
    range.low = pick<arith::MinSIOp>(prologue, range.low, other.low);
    range.high = pick<arith::MaxSIOp>(prologue, range.high, other.high);
    return true;
  }
  if (*lower < 0)
    range.low = other.low;
  if (*higher > 0)
    range.high = other.high;
  return true;
}

void SubscriptRanges::emitCheck(const UsedRange &range) {
  b.setLoc(range.op->getLoc());
  SmallVector<Value> shown = {prologue.valueOf(range.size),
                              prologue.valueOf(range.low),
                              prologue.valueOf(range.high)};
  // Compared without a sign, a negative subscript is too large.
  Value holds = b.createOrFold<arith::CmpIOp>(
      CmpIPredicate::ult, b.createOrFold<arith::MaxUIOp>(shown[2], shown[1]),
      shown[0]);
  for (auto [lower, upper] : range.loopBounds)
    holds = b.createOrFold<arith::OrIOp>(
        holds, b.createOrFold<arith::CmpIOp>(CmpIPredicate::sge, lower, upper));
  if (matchPattern(holds, m_One()))
    return;
  std::string has = range.dimension ? " has size {} in dimension " +
                                          std::to_string(*range.dimension)
                                    : " spans {} elements";
  CheckOp::create(b, holds,
                  describe(range.buffer) + has +
                      ", but the call needs indices {} to {}",
                  shown);
}

void SubscriptRanges::emitChecks() {
  for (const UsedRange &range : used)
    emitCheck(range);
}
