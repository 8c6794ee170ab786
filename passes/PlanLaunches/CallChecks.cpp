#include "passes/PlanLaunches/CallChecks.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Reach.h"
#include "lib/IR/Elements.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Launch.h"
#include "passes/PlanLaunches/StandIn.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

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
  Operation *op;
  Value buffer;
  /// Without one, the subscripts count elements from the lowest address.
  std::optional<unsigned> dimension;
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

/// As the runtime names it, and escaped for the message of an `mr.check`.
static std::string describeArgument(BlockArgument argument) {
  std::string text = "argument " + std::to_string(argument.getArgNumber());
  auto named = dyn_cast<NameLoc>(argument.getLoc());
  if (!named || named.getName().empty())
    return text;
  text += " ('";
  for (char c : named.getName().strref())
    text.append(c == '{' ? 2 : 1, c);
  return text + "')";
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

static bool mayDecideBounds(Operation *op) {
  auto isIntegerOrBuffer = [](Type type) {
    return type.isIntOrIndex() || isa<MemRefType>(type);
  };
  return isa_and_present<arith::ArithDialect, memref::MemRefDialect>(
             op->getDialect()) &&
         isHoistable(op) &&
         llvm::all_of(op->getResultTypes(), isIntegerOrBuffer);
}

/// The positions of the lanes at which a ramp is extreme, or of the first few.
static SmallVector<int64_t> cornersOf(ArrayRef<int64_t> shape) {
  constexpr size_t maxCorners = 64;
  SmallVector<int64_t> corners = {0};
  for (auto [size, stride] : llvm::zip(shape, computeStrides(shape)))
    if (size > 1 && corners.size() < maxCorners)
      for (size_t k : llvm::seq(corners.size()))
        corners.push_back(corners[k] + (size - 1) * stride);
  return corners;
}

/// Whether no access may leave `buffer`, as one through a view may.
static bool isWholeBuffer(Value buffer) {
  if (auto argument = dyn_cast<BlockArgument>(buffer))
    return isa<func::FuncOp>(argument.getOwner()->getParentOp());
  return isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
      buffer.getDefiningOp());
}

namespace {
class CallChecks {
public:
  explicit CallChecks(func::FuncOp function)
      : function(function), b(function.getLoc(), function) {}

  void add() {
    SmallVector<Operation *> standIns;
    function.walk([&](gpu::LaunchFuncOp launch) {
      standIns.push_back(createStandIn(launch));
    });
    hoistWhatArgumentsDecide();
    visit(function.front());
    for (const Need &need : needs)
      emit(need);
    for (Operation *standIn : standIns)
      standIn->erase();
  }

private:
  /// Leaves `b` after those ops, and so before every effect.
  void hoistWhatArgumentsDecide() {
    for (Value argument : function.getArguments())
      if (!isa<VectorType>(argument.getType()))
        known.insert(argument);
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
      if (std::optional<Reach> reach = Reach::of(&op))
        noteLanes(&op, *reach);
      else if (auto copy = dyn_cast<memref::CopyOp>(op))
        noteCopy(copy);
      else if (auto scope = dyn_cast<memref::AllocaScopeOp>(op))
        visit(scope.getBodyRegion().front());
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

  /// An unknown, if the lanes of `value` are unrelated.
  Polynomial laneOf(Value value, int64_t position) {
    if (!isa<VectorType>(value.getType()))
      return analysis.polynomial(value);
    FailureOr<LaneIndex> lanes = analysis.lanes(value);
    if (failed(lanes))
      return analysis.variableFor(value);
    return lanes->lane(lanes->isUniform() ? 0 : position);
  }

  void noteLanes(Operation *op, const Reach &reach) {
    if (reach.mask || !reach.memref.getType().isStrided())
      return;
    for (int64_t corner : cornersOf(reach.lanes)) {
      Address address = {reach.memref};
      for (Value subscript : reach.subscripts)
        address.subscripts.push_back(laneOf(subscript, corner));
      if (reach.spread == Reach::Spread::None)
        noteAccess(op, reach.memref, address.subscripts);
      else
        noteElement(op, address.throughViews(analysis),
                    distanceOf(reach, corner));
    }
  }

  /// Of one lane, from the element that the subscripts name.
  Polynomial distanceOf(const Reach &reach, int64_t position) {
    if (reach.distances)
      return laneOf(reach.distances, position);
    SmallVector<Polynomial> strides = analysis.strides(reach.memref);
    if (!strides.empty())
      strides.back() = 1;
    Polynomial distance;
    for (auto [size, stride] :
         llvm::zip(llvm::reverse(reach.lanes), llvm::reverse(strides))) {
      distance = distance + stride * (position % size);
      position /= size;
    }
    return distance;
  }

  /// A copy goes over the sizes of its source.
  void noteCopy(memref::CopyOp copy) {
    auto type = dyn_cast<MemRefType>(copy.getSource().getType());
    if (!type || !isa<MemRefType>(copy.getTarget().getType()))
      return;
    SmallVector<Polynomial> first(type.getRank()), last;
    for (unsigned dimension : llvm::seq<unsigned>(type.getRank()))
      last.push_back(sizeOf(copy.getSource(), dimension) - 1);
    if (!llvm::all_of(last, [&](auto &end) { return isKnown(end); }))
      return;
    for (const Polynomial &end : last)
      unlessEmpty.emplace_back(valueOf(0), valueOf(end + 1));
    for (Value buffer : copy->getOperands()) {
      noteAccess(copy, buffer, first);
      noteAccess(copy, buffer, last);
    }
    unlessEmpty.clear();
  }

  /// Notes the element that lies `distance` after `address` in memory.
  void noteElement(Operation *op, const Address &address,
                   const Polynomial &distance) {
    Value buffer = address.buffer;
    auto type = cast<MemRefType>(buffer.getType());
    Polynomial element = address.linear(analysis) + distance;
    if (auto view = buffer.getDefiningOp<memref::ViewOp>()) {
      int64_t bytes = elementByteSize(type);
      Address first = {view.getSource(), {polynomialOf(view.getByteShift())}};
      for (int64_t byte : {int64_t{0}, bytes - 1})
        noteElement(op, first.throughViews(analysis), element * bytes + byte);
    } else if (!isWholeBuffer(buffer)) {
      return;
    } else if (type.getLayout().isIdentity()) {
      Polynomial count = 1;
      for (unsigned dimension : llvm::seq<unsigned>(type.getRank()))
        count = count * sizeOf(buffer, dimension);
      note(op, buffer, type.getRank() == 1 ? std::optional(0U) : std::nullopt,
           count, element);
    } else if (known.contains(buffer)) {
      auto [entry, isNew] = extents.try_emplace(buffer);
      if (isNew)
        entry->second = Extent::build(b, buffer);
      note(op, buffer, std::nullopt, remember(entry->second.count),
           element - remember(entry->second.first));
    }
  }

  /// Notes the subscripts against `buffer`, and against what it is a view of.
  void noteAccess(Operation *op, Value buffer,
                  ArrayRef<Polynomial> subscripts) {
    for (auto [dimension, subscript] : llvm::enumerate(subscripts))
      note(op, buffer, dimension, sizeOf(buffer, dimension), subscript);
    if (auto view = buffer.getDefiningOp<memref::SubViewOp>())
      return noteThrough(op, view, subscripts);
    Operation *view = buffer.getDefiningOp();
    if (isa_and_present<memref::CastOp, memref::MemorySpaceCastOp>(view) &&
        isa<MemRefType>(view->getOperand(0).getType()))
      return noteAccess(op, view->getOperand(0), subscripts);
    Address address =
        Address{buffer, llvm::to_vector<2>(subscripts)}.throughViews(analysis);
    if (address.isLinear || address.buffer.getDefiningOp<memref::ViewOp>())
      noteElement(op, address, 0);
    else if (address.buffer != buffer)
      noteAccess(op, address.buffer, address.subscripts);
  }

  void noteThrough(Operation *op, memref::SubViewOp view,
                   ArrayRef<Polynomial> subscripts) {
    SmallVector<Polynomial> inSource;
    llvm::SmallBitVector dropped = view.getDroppedDims();
    for (auto [k, offset, step] :
         llvm::enumerate(view.getMixedOffsets(), view.getMixedStrides()))
      inSource.push_back(polynomialOf(offset) +
                         polynomialOf(step) *
                             (dropped[k] ? 0 : subscripts.consume_front()));
    noteAccess(op, view.getSource(), inSource);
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

  void note(Operation *op, Value buffer, std::optional<unsigned> dimension,
            const Polynomial &size, const Polynomial &subscript) {
    if (!isKnown(size) || !subscript.isValid())
      return;
    std::optional<Polynomial> low = extremeOf(subscript, /*highest=*/false);
    std::optional<Polynomial> high = extremeOf(subscript, /*highest=*/true);
    if (!low || !high ||
        (low->range().min >= 0 && (size - *high).range().min > 0))
      return;
    Need need = {op, buffer, dimension, size, *low, *high, unlessEmpty};
    for (const Range &range : box)
      need.loopBounds.emplace_back(range.lower, range.upper);
    if (llvm::none_of(needs, [&](Need &other) { return widen(other, need); }))
      needs.push_back(std::move(need));
  }

  template <typename Op>
  Polynomial pick(const Polynomial &lhs, const Polynomial &rhs) {
    Value first = valueOf(lhs);
    return remember(Op::create(b, first, valueOf(rhs)));
  }

  /// Makes `need` cover `other`, if they differ by constants as a stencil's do,
  /// or are two corners of one access.
  bool widen(Need &need, const Need &other) {
    if (need.buffer != other.buffer || need.dimension != other.dimension ||
        need.loopBounds != other.loopBounds)
      return false;
    std::optional<int64_t> lower = (other.low - need.low).asConstant();
    std::optional<int64_t> higher = (other.high - need.high).asConstant();
    if (!lower || !higher) {
      if (need.op != other.op)
        return false;
      need.low = pick<arith::MinSIOp>(need.low, other.low);
      need.high = pick<arith::MaxSIOp>(need.high, other.high);
      return true;
    }
    if (*lower < 0)
      need.low = other.low;
    if (*higher > 0)
      need.high = other.high;
    return true;
  }

  void emit(const Need &need) {
    b.setLoc(need.op->getLoc());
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
    std::string has = need.dimension ? " has size {} in dimension " +
                                           std::to_string(*need.dimension)
                                     : " spans {} elements";
    CheckOp::create(b, holds,
                    describe(need.buffer) + has +
                        ", but the call needs indices {} to {}",
                    shown);
  }

  func::FuncOp function;
  Emitter b;
  IndexAnalysis analysis;
  /// The values that exist where the checks go.
  DenseSet<Value> known;
  SmallVector<Range, 0> box;
  /// The bounds of the loops within the op that is being noted.
  SmallVector<std::pair<Value, Value>> unlessEmpty;
  DenseMap<Value, Extent> extents;
  SmallVector<Need, 0> needs;
};
} // namespace

void plan::addCallChecks(func::FuncOp function) { CallChecks(function).add(); }
