// From ops to ramps.

#include "lib/Analysis/IndexAnalysis.h"

#include "lib/IR/Elements.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace multiramp;

static bool holdsIntegers(Value value) {
  return getElementTypeOrSelf(value).isSignlessIntOrIndex() &&
         elementBitWidth(value.getType()) <= 64;
}

static ArrayRef<int64_t> shapeOf(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

FailureOr<IndexAnalysis::Known> IndexAnalysis::analyze(Value value) {
  if (auto cached = cache.find(value); cached != cache.end())
    return cached->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  FailureOr<Known> known;
  Operation *op = value.getDefiningOp();
  if (op && op->getNumResults() == 1 && holdsIntegers(value) && !isTooDeep())
    known = analyzeOp(op);
  if (failed(known) && !isa<VectorType>(value.getType()))
    known = Known{LaneIndex(MultiRamp(variableFor(value)))};
  return cache[value] = known;
}

Polynomial IndexAnalysis::polynomial(Value scalar) {
  return analyze(scalar)->index.ramp().base();
}

FailureOr<LaneIndex> IndexAnalysis::lanes(Value value) {
  FailureOr<Known> known = analyze(value);
  if (failed(known))
    return failure();
  return known->index;
}

bool IndexAnalysis::mayWrap(Value value) {
  FailureOr<Known> known = analyze(value);
  return succeeded(known) && known->mayWrap;
}

Interval IndexAnalysis::range(Value value) {
  if (!holdsIntegers(value))
    return {};
  Interval ofType = Interval::ofSignedBits(elementBitWidth(value.getType()));
  FailureOr<Known> known = analyze(value);
  if (failed(known) || known->mayWrap)
    return ofType;
  return known->index.range().intersect(ofType);
}

static FailureOr<LaneIndex> constantLanes(Value value) {
  APInt number;
  if (matchPattern(value, m_ConstantInt(&number)))
    return LaneIndex::get(
        MultiRamp::splat(number.getSExtValue(), shapeOf(value)), {});
  DenseIntElementsAttr numbers;
  if (!matchPattern(value, m_Constant(&numbers)))
    return failure();
  return LaneIndex::get(MultiRamp(),
                        llvm::map_to_vector(numbers, [](const APInt &lane) {
                          return lane.getSExtValue();
                        }));
}

FailureOr<IndexAnalysis::Known> IndexAnalysis::analyzeOp(Operation *op) {
  if (isa<arith::ConstantOp>(op)) {
    FailureOr<LaneIndex> index = constantLanes(op->getResult(0));
    if (failed(index))
      return failure();
    return Known{*index};
  }
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    auto type = dyn_cast<MemRefType>(dim.getSource().getType());
    int64_t position = dim.getConstantIndex().value_or(-1);
    if (!type || position < 0 || position >= type.getRank())
      return failure();
    return Known{LaneIndex(MultiRamp(size(dim.getSource(), position)))};
  }
  if (isa<RampOp, vector::StepOp>(op))
    return analyzeRamp(op);
  if (isa<vector::BroadcastOp, vector::ShapeCastOp, vector::TransposeOp>(op))
    return analyzeRearrangement(op);
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
          arith::ExtUIOp, arith::TruncIOp>(op))
    return analyzeCast(op);
  if (isa_and_present<arith::ArithDialect>(op->getDialect()) &&
      op->getNumOperands() == 2 && !isa<arith::CmpIOp, arith::CmpFOp>(op))
    return analyzeBinary(op);
  return failure();
}

FailureOr<IndexAnalysis::Known> IndexAnalysis::analyzeRamp(Operation *op) {
  ArrayRef<int64_t> shape = shapeOf(op->getResult(0));
  auto ramp = dyn_cast<RampOp>(op);
  if (!ramp)
    return Known{LaneIndex(MultiRamp(0, {{1, shape.front()}}))};
  Dimensions dims;
  for (auto [stride, lanes] : llvm::zip_equal(ramp.getStrides(), shape)) {
    std::optional<int64_t> constant = getConstantIntValue(stride);
    dims.push_back(
        {constant ? *constant : polynomial(cast<Value>(stride)), lanes});
    if (!dims.back().stride.isValid())
      return failure();
  }
  return unlessWrapped(
      op, {LaneIndex(MultiRamp(polynomial(ramp.getBase()), dims)),
           llvm::any_of(op->getOperands(),
                        [&](Value operand) { return mayWrap(operand); })});
}

FailureOr<IndexAnalysis::Known>
IndexAnalysis::analyzeRearrangement(Operation *op) {
  Value source = op->getOperand(0);
  FailureOr<Known> known = analyze(source);
  if (failed(known))
    return failure();
  FailureOr<LaneIndex> index = known->index;
  if (isa<vector::BroadcastOp>(op))
    index = known->index.broadcast(shapeOf(source), shapeOf(op->getResult(0)));
  else if (auto transpose = dyn_cast<vector::TransposeOp>(op))
    index = known->index.transpose(shapeOf(source), transpose.getPermutation());
  if (failed(index))
    return failure();
  return Known{*index, known->mayWrap};
}

/// `result` is what `op` gives over the integers. This checks that it is also
/// what the op gives in its own type.
FailureOr<IndexAnalysis::Known>
IndexAnalysis::unlessWrapped(Operation *op, Known result) const {
  Value value = op->getResult(0);
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  bool promised = (flags && flags.hasNoSignedWrap()) ||
                  (overflow == Overflow::Undefined &&
                   getElementTypeOrSelf(value).isIndex());
  if (!result.mayWrap) {
    if (promised)
      return result;
    Interval range = result.index.range();
    if (range.isBounded() &&
        Interval::ofSignedBits(elementBitWidth(value.getType()))
            .contains(range))
      return result;
  }
  if (elementBitWidth(value.getType()) < 64)
    return failure();
  result.mayWrap = true;
  return result;
}

FailureOr<IndexAnalysis::Known> IndexAnalysis::analyzeCast(Operation *op) {
  Value source = op->getOperand(0), result = op->getResult(0);
  FailureOr<Known> known = analyze(source);
  if (failed(known) || !holdsIntegers(source))
    return failure();
  unsigned from = elementBitWidth(source.getType());
  unsigned to = elementBitWidth(result.getType());
  if (to < from)
    return unlessWrapped(op, *known);
  if (to > from && isa<arith::IndexCastUIOp, arith::ExtUIOp>(op) &&
      range(source).min < 0)
    return failure();
  return known;
}

static std::optional<int64_t> asConstant(const LaneIndex &index) {
  return index.isUniform() ? index.ramp().base().asConstant() : std::nullopt;
}

static FailureOr<LaneIndex> subtract(const LaneIndex &lhs,
                                     const LaneIndex &rhs) {
  FailureOr<LaneIndex> negated = rhs.mul(-1);
  return failed(negated) ? negated : lhs.add(*negated);
}

/// A remainder that is written `x - c * (x / c)` is a constant where the
/// residue of x is known. Only its range and residue together show that.
static FailureOr<LaneIndex> withSettledBase(const LaneIndex &index) {
  const Polynomial &base = index.ramp().base();
  Interval range = base.range();
  Residue residue = base.residue();
  if (residue.modulus < 2 || !Interval::ofSignedBits(32).contains(range) ||
      range.max - range.min >= residue.modulus)
    return index;
  Polynomial only =
      (Polynomial(residue.remainder) - range.min).mod(residue.modulus) +
      range.min;
  return index.add(LaneIndex(MultiRamp(only - base)));
}

/// 2 to the power of a shift by `amount`, or 0 if it is not such a constant.
static int64_t shiftFactor(Operation *op, const LaneIndex &amount) {
  int64_t shift = asConstant(amount).value_or(-1);
  bool fits =
      shift >= 0 &&
      shift < std::min(elementBitWidth(op->getResult(0).getType()), 63U);
  return fits ? int64_t{1} << shift : 0;
}

/// The ops that commute with wrapping.
static FailureOr<LaneIndex> ringOp(Operation *op, const LaneIndex &lhs,
                                   const LaneIndex &rhs) {
  if (isa<arith::AddIOp>(op))
    return lhs.add(rhs);
  if (isa<arith::SubIOp>(op))
    return subtract(lhs, rhs);
  if (isa<arith::ShLIOp>(op)) {
    int64_t factor = shiftFactor(op, rhs);
    if (factor == 0)
      return failure();
    return lhs.mul(factor);
  }
  if (rhs.isUniform())
    return lhs.mul(rhs.ramp().base());
  if (lhs.isUniform())
    return rhs.mul(lhs.ramp().base());
  return failure();
}

static FailureOr<LaneIndex> division(Operation *op, const LaneIndex &lhs,
                                     const LaneIndex &rhs) {
  // These agree with flooring only where the dividend is not negative.
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
          arith::ShRUIOp, arith::CeilDivUIOp>(op) &&
      lhs.range().min < 0)
    return failure();
  if (isa<arith::ShRSIOp, arith::ShRUIOp>(op))
    return lhs.floorDiv(shiftFactor(op, rhs));
  int64_t divisor = asConstant(rhs).value_or(0);
  if (isa<arith::FloorDivSIOp, arith::DivSIOp, arith::DivUIOp>(op))
    return lhs.floorDiv(divisor);
  if (isa<arith::RemSIOp, arith::RemUIOp>(op))
    return lhs.mod(divisor);
  if (isa<arith::CeilDivSIOp, arith::CeilDivUIOp>(op) && divisor > 0) {
    FailureOr<LaneIndex> below = lhs.add(LaneIndex(MultiRamp(-1)));
    if (succeeded(below))
      below = below->floorDiv(divisor);
    return failed(below) ? below : below->add(LaneIndex(MultiRamp(1)));
  }
  return failure();
}

/// `and` with a mask of low bits, or of all bits but those.
static FailureOr<LaneIndex> bitMask(const LaneIndex &lhs,
                                    const LaneIndex &rhs) {
  int64_t mask = asConstant(rhs).value_or(INT64_MAX);
  if (mask == INT64_MAX || !llvm::isPowerOf2_64(mask < 0 ? -mask : mask + 1))
    return failure();
  if (mask >= 0)
    return lhs.mod(mask + 1);
  FailureOr<LaneIndex> high = lhs.floorDiv(-mask);
  return failed(high) ? high : high->mul(-mask);
}

static FailureOr<LaneIndex> extremum(Operation *op, const LaneIndex &lhs,
                                     const LaneIndex &rhs) {
  FailureOr<LaneIndex> difference = subtract(lhs, rhs);
  Interval range = failed(difference) ? Interval() : difference->range();
  if (range.min < 0 && range.max > 0)
    return failure();
  return (range.max <= 0) == isa<arith::MinSIOp>(op) ? lhs : rhs;
}

FailureOr<IndexAnalysis::Known> IndexAnalysis::analyzeBinary(Operation *op) {
  FailureOr<Known> lhs = analyze(op->getOperand(0));
  FailureOr<Known> rhs = analyze(op->getOperand(1));
  if (failed(lhs) || failed(rhs))
    return failure();
  bool mayWrap = lhs->mayWrap || rhs->mayWrap;
  FailureOr<LaneIndex> index;
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp>(op)) {
    index = ringOp(op, lhs->index, rhs->index);
    if (succeeded(index) && isa<arith::SubIOp>(op))
      index = withSettledBase(*index);
    if (failed(index))
      return failure();
    return unlessWrapped(op, {*index, mayWrap});
  }
  if (mayWrap)
    return failure();
  if (isa<arith::AndIOp>(op))
    index = bitMask(lhs->index, rhs->index);
  else if (isa<arith::MinSIOp, arith::MaxSIOp>(op))
    index = extremum(op, lhs->index, rhs->index);
  else
    index = division(op, lhs->index, rhs->index);
  if (failed(index))
    return failure();
  return Known{*index};
}

FailureOr<LaneIndex> IndexAnalysis::linearIndex(Value memref,
                                                ValueRange subscripts) {
  FailureOr<LaneIndex> sum = LaneIndex(MultiRamp());
  for (auto [subscript, stride] :
       llvm::zip_equal(subscripts, strides(memref))) {
    FailureOr<LaneIndex> part = lanes(subscript);
    if (succeeded(part))
      part = part->mul(stride);
    sum = failed(part) ? part : sum->add(*part);
    if (failed(sum))
      return failure();
  }
  return sum;
}
