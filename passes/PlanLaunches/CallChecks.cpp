#include "passes/PlanLaunches/CallChecks.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/IndexAnalysis.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Density.h"
#include "passes/PlanLaunches/Launch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

namespace {
/// An induction variable whose first and last value the arguments decide.
struct Range {
  Symbol variable;
  Polynomial first, last;
  Value lower, upper;
};

/// The subscripts from `low` to `high` are used, unless a loop is empty.
struct Need {
  Location loc;
  Value buffer;
  unsigned dimension;
  Polynomial size, low, high;
  SmallVector<std::pair<Value, Value>> loopBounds;
};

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

static std::string describe(Value buffer) {
  Value root = underlyingBuffer(buffer);
  std::string view = root == buffer ? "" : "a view of ";
  if (auto argument = dyn_cast<BlockArgument>(root))
    if (isa<func::FuncOp>(argument.getOwner()->getParentOp()))
      return view + "argument " + std::to_string(argument.getArgNumber());
  return view + (root.getDefiningOp<memref::GetGlobalOp>() ? "a global"
                                                           : "a temporary");
}

static bool mayDecideBounds(Operation *op) {
  auto isIntegerOrBuffer = [](Type type) {
    return type.isIntOrIndex() || isa<MemRefType>(type);
  };
  return isa_and_present<arith::ArithDialect, memref::MemRefDialect>(
             op->getDialect()) &&
         isHoistable(op) &&
         llvm::all_of(op->getResultTypes(), isIntegerOrBuffer);
}

namespace {
class CallChecks {
public:
  explicit CallChecks(func::FuncOp function)
      : function(function), b(function.getLoc(), function) {}

  void add() {
    hoistWhatArgumentsDecide();
    visit(function.front());
    for (const Need &need : needs)
      emit(need);
  }

private:
  /// Leaves `b` after those ops, and so before every effect.
  void hoistWhatArgumentsDecide() {
    known.insert_range(function.getArguments());
    SmallVector<Operation *> ops;
    function.walk([&](Operation *op) {
      if (mayDecideBounds(op) && areKnown(op->getOperands())) {
        known.insert_range(op->getResults());
        ops.push_back(op);
      }
    });
    Block &entry = function.front();
    for (Operation *op : llvm::reverse(ops))
      if (op != &entry.front())
        op->moveBefore(&entry.front());
    b.setInsertionPoint(&entry, std::next(entry.begin(), ops.size()));
  }

  bool areKnown(ValueRange values) const {
    return llvm::all_of(values, [&](Value v) { return known.contains(v); });
  }

  bool isKnown(const Polynomial &value) const {
    return value.isValid() && !value.mentions([&](const Symbol &variable) {
      return !known.contains(analysis.sourceOf(variable));
    });
  }

  Polynomial polynomialOf(OpFoldResult value) {
    if (std::optional<int64_t> constant = getConstantIntValue(value))
      return *constant;
    return analysis.polynomial(cast<Value>(value));
  }

  Value valueOf(const Polynomial &value) {
    return analysis.materialize(b, b.getLoc(), value);
  }

  /// A variable for a value that was just emitted.
  Polynomial remember(Value value) {
    known.insert(value);
    return analysis.variableFor(value);
  }

  /// Visits the ops that run whenever `block` does.
  void visit(Block &block) {
    for (Operation &op : block) {
      if (std::optional<ScalarAccess> access = asScalarAccess(&op))
        noteAccess(op.getLoc(), access->memref,
                   llvm::map_to_vector(access->subscripts, [&](Value v) {
                     return analysis.polynomial(v);
                   }));
      else if (auto loop = dyn_cast<scf::WhileOp>(op))
        visit(*loop.getBeforeBody());
      else if (auto loop = dyn_cast<scf::ForOp>(op);
               loop && !loop.getUnsignedCmp())
        visitLoop(*loop.getBody(), loop.getLowerBound(), loop.getUpperBound(),
                  loop.getStep());
      else if (auto loop = dyn_cast<scf::ParallelOp>(op))
        visitLoop(*loop.getBody(), loop.getLowerBound(), loop.getUpperBound(),
                  loop.getStep());
    }
  }

  void visitLoop(Block &body, ValueRange lowers, ValueRange uppers,
                 ValueRange steps) {
    if (!areKnown(lowers) || !areKnown(uppers) || !areKnown(steps))
      return;
    for (auto [variable, lower, upper, step] :
         llvm::zip(body.getArguments(), lowers, uppers, steps))
      box.push_back({analysis.variableFor(variable), polynomialOf(lower),
                     lastOf(lower, upper, step), lower, upper});
    visit(body);
    box.pop_back_n(steps.size());
  }

  Polynomial lastOf(Value lower, Value upper, Value step) {
    Polynomial first = polynomialOf(lower), stride = polynomialOf(step);
    Polynomial span = polynomialOf(upper) - 1 - first;
    if (int64_t constant = stride.asConstant().value_or(0); constant > 0)
      return first + span.floorDiv(constant) * constant;
    if (!span.isValid())
      return span;
    Index turns = Index(b, valueOf(span)) / max(Index(b, valueOf(stride)), 1);
    return first + remember(turns.getValue(b)) * stride;
  }

  Polynomial sizeOf(Value buffer, unsigned dimension) {
    auto type = cast<MemRefType>(buffer.getType());
    if (auto alloc = buffer.getDefiningOp<memref::AllocOp>())
      return polynomialOf(alloc.getMixedSizes()[dimension]);
    if (auto alloca = buffer.getDefiningOp<memref::AllocaOp>())
      return polynomialOf(alloca.getMixedSizes()[dimension]);
    if (auto view = buffer.getDefiningOp<memref::SubViewOp>();
        view && type.isDynamicDim(dimension))
      return polynomialOf(view.getSizes()[type.getDynamicDimIndex(dimension)]);
    return analysis.size(buffer, dimension);
  }

  void noteAccess(Location loc, Value buffer, ArrayRef<Polynomial> subscripts) {
    for (auto [dimension, subscript] : llvm::enumerate(subscripts))
      noteSubscript(loc, buffer, dimension, subscript);
    if (auto cast = buffer.getDefiningOp<memref::CastOp>();
        cast && isa<MemRefType>(cast.getSource().getType()))
      noteAccess(loc, cast.getSource(), subscripts);
    auto view = buffer.getDefiningOp<memref::SubViewOp>();
    if (!view)
      return;
    SmallVector<Polynomial> inSource;
    llvm::SmallBitVector dropped = view.getDroppedDims();
    for (auto [k, offset, step] :
         llvm::enumerate(view.getMixedOffsets(), view.getMixedStrides()))
      inSource.push_back(polynomialOf(offset) +
                         polynomialOf(step) *
                             (dropped[k] ? 0 : subscripts.consume_front()));
    noteAccess(loc, view.getSource(), inSource);
  }

  /// The corner of the box at which `value` is highest, or lowest.
  std::optional<Polynomial> extremeOf(const Polynomial &value, bool highest) {
    Polynomial extreme = value;
    for (const Range &range : box) {
      Direction direction = directionOf(value, range.variable);
      Polynomial end =
          (direction == Rising) == highest ? range.last : range.first;
      if (direction == Unknown) {
        FailureOr<Polynomial> slope = value.coefficientOf(range.variable);
        if (failed(slope) || !isKnown(*slope) || !isKnown(range.last))
          return std::nullopt;
        Value takesLast =
            compare(b, highest ? CmpIPredicate::sge : CmpIPredicate::slt,
                    {b, valueOf(*slope)}, 0);
        Value last = valueOf(range.last);
        end = remember(
            arith::SelectOp::create(b, takesLast, last, valueOf(range.first)));
      }
      extreme = extreme.substitute([&](const Symbol &variable) {
        return variable == range.variable ? end : variable;
      });
    }
    return isKnown(extreme) ? std::optional(extreme) : std::nullopt;
  }

  void noteSubscript(Location loc, Value buffer, unsigned dimension,
                     const Polynomial &subscript) {
    Polynomial size = sizeOf(buffer, dimension);
    if (!isKnown(size) || !subscript.isValid())
      return;
    std::optional<Polynomial> low = extremeOf(subscript, /*highest=*/false);
    std::optional<Polynomial> high = extremeOf(subscript, /*highest=*/true);
    if (!low || !high ||
        (low->range().min >= 0 && (size - *high).range().min > 0))
      return;
    Need need = {loc, buffer, dimension, size, *low, *high};
    for (const Range &range : box)
      need.loopBounds.emplace_back(range.lower, range.upper);
    if (llvm::none_of(needs, [&](Need &other) { return widen(other, need); }))
      needs.push_back(std::move(need));
  }

  /// Makes `need` cover `other`, if they differ by constants as a stencil's do.
  static bool widen(Need &need, const Need &other) {
    if (need.buffer != other.buffer || need.dimension != other.dimension ||
        need.loopBounds != other.loopBounds)
      return false;
    std::optional<int64_t> lower = (other.low - need.low).asConstant();
    std::optional<int64_t> higher = (other.high - need.high).asConstant();
    if (!lower || !higher)
      return false;
    if (*lower < 0)
      need.low = other.low;
    if (*higher > 0)
      need.high = other.high;
    return true;
  }

  void emit(const Need &need) {
    b.setLoc(need.loc);
    Values shown = {valueOf(need.size), valueOf(need.low), valueOf(need.high)};
    // Compared without a sign, a negative subscript is too large.
    Value holds = b.createOrFold<arith::CmpIOp>(
        CmpIPredicate::ult, b.createOrFold<arith::MaxUIOp>(shown[2], shown[1]),
        shown[0]);
    for (auto [lower, upper] : need.loopBounds)
      holds = b.createOrFold<arith::OrIOp>(
          holds,
          b.createOrFold<arith::CmpIOp>(CmpIPredicate::sge, lower, upper));
    if (matchPattern(holds, m_One()))
      return;
    CheckOp::create(b, holds,
                    describe(need.buffer) + " has size {} in dimension " +
                        std::to_string(need.dimension) +
                        ", but the call needs indices {} to {}",
                    shown);
  }

  func::FuncOp function;
  Emitter b;
  IndexAnalysis analysis;
  /// The values that exist where the checks go.
  DenseSet<Value> known;
  SmallVector<Range, 0> box;
  SmallVector<Need, 0> needs;
};
} // namespace

void plan::addCallChecks(func::FuncOp function) { CallChecks(function).add(); }
