#include "passes/FlattenRamps/Emit/Ramps.h"

#include "passes/FlattenRamps/Emit/FlattenContext.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using arith::CmpIPredicate;

namespace multiramp::flatten {

namespace {
/// Some lanes of a ramp: `base + offsets + Σ stride * coordinates`.
struct RampLanes {
  Value base;
  SmallVector<int64_t> offsets;
  SmallVector<std::pair<Value, SmallVector<int64_t>>, 1> symbolic;
};

/// `ramp predicate bound`, where the lanes of the ramp are `base + offsets` and
/// the offsets lie in [0, span).
struct RampTest {
  CmpIPredicate predicate;
  Value base;
  SmallVector<int64_t> offsets;
  int64_t span;
  Value bound;
  bool mayWrap;
};
} // namespace

static RampLanes describe(PieceEmitter &emit, Operation *op,
                          ArrayRef<LaneId> lanes) {
  auto ramp = dyn_cast<RampOp>(op);
  if (!ramp)
    return {emit.index(0), SmallVector<int64_t>(lanes), {}};
  RampLanes result{ramp.getBase(), SmallVector<int64_t>(lanes.size(), 0), {}};
  ArrayRef<int64_t> shape = ramp.getType().getShape();
  for (auto [size, step, stride] :
       llvm::zip_equal(shape, laneSteps(shape), ramp.getStrides())) {
    SmallVector<int64_t> coordinates;
    for (LaneId lane : lanes)
      coordinates.push_back(lane / step % size);
    if (std::optional<int64_t> known = getConstantIntValue(stride)) {
      for (auto [offset, coordinate] : llvm::zip(result.offsets, coordinates))
        offset += static_cast<uint64_t>(coordinate) * *known;
    } else if (llvm::all_equal(coordinates)) {
      result.base = emit.binary<arith::AddIOp>(
          result.base, emit.binary<arith::MulIOp>(cast<Value>(stride),
                                                  emit.index(coordinates[0])));
    } else {
      result.symbolic.emplace_back(cast<Value>(stride), coordinates);
    }
  }
  return result;
}

static Value narrowed(PieceEmitter &emit, Value index, Type element,
                      size_t count) {
  if (!element.isIndex())
    index = emit.cast<arith::IndexCastOp>(element, index);
  return emit.broadcast(index, count);
}

Value rampPiece(PieceEmitter &emit, Operation *ramp, ArrayRef<LaneId> lanes,
                Type element) {
  RampLanes described = describe(emit, ramp, lanes);
  Value base = narrowed(emit, described.base, element, lanes.size());
  Value sum = emit.binary<arith::AddIOp>(
      base, emit.integers(element, described.offsets));
  for (auto &[stride, coordinates] : described.symbolic) {
    Value step = narrowed(emit, stride, element, lanes.size());
    sum = emit.binary<arith::AddIOp>(
        sum,
        emit.binary<arith::MulIOp>(step, emit.integers(element, coordinates)));
  }
  return sum;
}

/// The ramp that all the given lanes of `value` come from, and which they are.
static std::pair<Operation *, LaneList>
findRamp(FlattenContext &context, Value value, ArrayRef<LaneId> lanes) {
  LaneRefs refs = context.shapes.resolve(refsTo(value, lanes));
  Operation *source = refs.front().value.getDefiningOp();
  LaneList sourceLanes = lanesOfOneValue(refs);
  if (!isRamp(source) || sourceLanes.empty())
    return {};
  return {source, sourceLanes};
}

static CmpIPredicate mirrored(CmpIPredicate predicate) {
  using enum CmpIPredicate;
  for (auto [one, other] :
       {std::pair(slt, sgt), {sle, sge}, {ult, ugt}, {ule, uge}})
    if (predicate == one || predicate == other)
      return predicate == one ? other : one;
  return predicate;
}

static std::optional<RampTest> matchTest(FlattenContext &context,
                                         CmpIPredicate predicate, Value lhs,
                                         Value rhs, ArrayRef<LaneId> lanes) {
  constexpr int64_t maxOffset = 1 << 29;
  PieceEmitter &emit = context.emit;
  auto [ramp, rampLanes] = findRamp(context, lhs, lanes);
  if (!ramp)
    return std::nullopt;
  RampLanes described = describe(emit, ramp, rampLanes);
  auto [least, most] = std::ranges::minmax(described.offsets);
  if (!described.symbolic.empty() || least < -maxOffset || most > maxOffset)
    return std::nullopt;
  LaneRefs bounds = context.locate(refsTo(rhs, lanes));
  if (!llvm::all_equal(bounds))
    return std::nullopt;
  for (int64_t &offset : described.offsets)
    offset -= least;
  return RampTest{predicate,
                  emit.binary<arith::AddIOp>(described.base, emit.index(least)),
                  described.offsets,
                  most - least + 1,
                  context.assemble(bounds.front()),
                  context.mayWrap(ramp)};
}

/// Lanes that hold the offsets, and fill a register if they can.
static IntegerType offsetType(FlattenContext &context, const RampTest &test) {
  const Machine &machine = context.machine;
  unsigned filling =
      machine.vectorBits / llvm::PowerOf2Ceil(test.offsets.size());
  unsigned bits = machine.hasPackedLanes ? std::clamp(filling, 8U, 32U) : 32;
  while (!llvm::isIntN(bits, test.span))
    bits *= 2;
  return IntegerType::get(test.base.getContext(), bits);
}

/// Each predicate holds either inside or outside an interval [start, end),
/// modulo 2^64. Returns the two ends, and whether it holds outside.
static std::tuple<Value, Value, bool> intervalOf(PieceEmitter &emit,
                                                 const RampTest &test) {
  using enum CmpIPredicate;
  auto is = [&](auto... any) { return ((test.predicate == any) || ...); };
  Value least = emit.index(is(slt, sle, sgt, sge) ? INT64_MIN : 0);
  if (is(slt, ult, sge, uge))
    return {least, test.bound, is(sge, uge)};
  Value next = emit.binary<arith::AddIOp>(test.bound, emit.index(1));
  if (is(eq, ne))
    return {test.bound, next, is(ne)};
  return {next, least, is(sle, ule)};
}

/// Exact even where the ramp wraps: the offsets that pass are those in an
/// interval, modulo the range of the narrow type.
static Value testInterval(FlattenContext &context, const RampTest &test) {
  PieceEmitter &emit = context.emit;
  auto minus = [&](Value a, Value b) {
    return emit.binary<arith::SubIOp>(a, b);
  };
  auto [start, end, isOff] = intervalOf(emit, test);
  start = minus(start, test.base);
  end = minus(end, test.base);
  Value isOutside =
      emit.compare(isOff ? CmpIPredicate::ule : CmpIPredicate::ugt, start, end);
  Value span = emit.index(test.span);
  Value first = emit.binary<arith::MinUIOp>(isOff ? end : start, span);
  Value last = emit.binary<arith::MinUIOp>(isOff ? start : end, span);
  // Equal ends leave open whether the interval is empty or has every value.
  Value isAll = emit.binary<arith::AndIOp>(
      isOutside, emit.compare(CmpIPredicate::eq, first, last));
  Value length = emit.select(isAll, span, minus(last, first));
  first = emit.select(isAll, emit.index(0), first);

  // Flipping the sign bits gives the signed comparison that x86 has.
  IntegerType element = offsetType(context, test);
  Value sign = emit.index(int64_t{1} << (element.getWidth() - 1));
  size_t count = test.offsets.size();
  Value origin = narrowed(emit, minus(sign, first), element, count);
  Value distances =
      emit.binary<arith::AddIOp>(origin, emit.integers(element, test.offsets));
  return emit.compare(CmpIPredicate::slt, distances,
                      narrowed(emit, minus(length, sign), element, count));
}

/// Clamping the bound to just outside the ramp's range changes no result.
static Value testClamped(FlattenContext &context, const RampTest &test) {
  PieceEmitter &emit = context.emit;
  auto plus = [&](int64_t distance) {
    return emit.binary<arith::AddIOp>(test.base, emit.index(distance));
  };
  bool isStrict = llvm::is_contained({CmpIPredicate::slt, CmpIPredicate::sge},
                                     test.predicate);
  Value raised =
      emit.binary<arith::MaxSIOp>(test.bound, plus(isStrict ? 0 : -1));
  Value clamped = emit.binary<arith::MinSIOp>(raised, plus(test.span));
  Type element = offsetType(context, test);
  Value offsets = emit.integers(element, test.offsets);
  return emit.compare(test.predicate, offsets,
                      narrowed(emit,
                               emit.binary<arith::SubIOp>(clamped, test.base),
                               element, test.offsets.size()));
}

static Value emitTest(FlattenContext &context, const RampTest &test) {
  using enum CmpIPredicate;
  bool isUnsigned = llvm::is_contained({ult, ule, ugt, uge}, test.predicate);
  return test.mayWrap || isUnsigned ? testInterval(context, test)
                                    : testClamped(context, test);
}

Value narrowRampUser(FlattenContext &context, Operation *op,
                     ArrayRef<LaneId> lanes) {
  Type element = getElementTypeOrSelf(op->getResult(0));
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)) {
    auto [ramp, rampLanes] = findRamp(context, op->getOperand(0), lanes);
    bool fits = ramp && element.getIntOrFloatBitWidth() <= 64;
    return fits ? rampPiece(context.emit, ramp, rampLanes, element) : Value();
  }
  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (!compare || lanes.size() == 1)
    return {};
  std::optional<RampTest> test =
      matchTest(context, compare.getPredicate(), compare.getLhs(),
                compare.getRhs(), lanes);
  if (!test)
    test = matchTest(context, mirrored(compare.getPredicate()),
                     compare.getRhs(), compare.getLhs(), lanes);
  return test ? emitTest(context, *test) : Value();
}

} // namespace multiramp::flatten
