// Float arithmetic and conversions on one lane.

#include "codegen/SPIRV/Elements.h"

#include "lib/IR/Combiners.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::tospirv {

static bool hasFlag(Operation *op, arith::FastMathFlags flag) {
  return bitEnumContainsAll(fastMathOf(op), flag);
}

static Value isNaN(SpirvBuilder &b, Value x) {
  return b.test<spirv::IsNanOp>(x);
}

static Value compare(SpirvBuilder &b, arith::CmpFPredicate predicate, Value x,
                     Value y) {
  using Predicate = arith::CmpFPredicate;
  auto opposite = [&](Predicate other) {
    return b.test<spirv::LogicalNotOp>(compare(b, other, x, y));
  };
  switch (predicate) {
  case Predicate::AlwaysFalse:
    return b.integer(b.getI1Type(), 0);
  case Predicate::OEQ:
    return b.test<spirv::FOrdEqualOp>(x, y);
  case Predicate::ONE:
    return b.test<spirv::FOrdNotEqualOp>(x, y);
  case Predicate::OGT:
    return b.test<spirv::FOrdGreaterThanOp>(x, y);
  case Predicate::OGE:
    return b.test<spirv::FOrdGreaterThanEqualOp>(x, y);
  case Predicate::OLT:
    return b.test<spirv::FOrdLessThanOp>(x, y);
  case Predicate::OLE:
    return b.test<spirv::FOrdLessThanEqualOp>(x, y);
  case Predicate::UNO: {
    Value first = isNaN(b, x);
    return x == y ? first : b.test<spirv::LogicalOrOp>(first, isNaN(b, y));
  }
  case Predicate::ORD:
    return opposite(Predicate::UNO);
  case Predicate::UEQ:
    return opposite(Predicate::ONE);
  case Predicate::UNE:
    return opposite(Predicate::OEQ);
  case Predicate::UGT:
    return opposite(Predicate::OLE);
  case Predicate::UGE:
    return opposite(Predicate::OLT);
  case Predicate::ULT:
    return opposite(Predicate::OGE);
  case Predicate::ULE:
    return opposite(Predicate::OGT);
  case Predicate::AlwaysTrue:
    return opposite(Predicate::AlwaysFalse);
  }
  llvm_unreachable("unknown predicate");
}

// GLSL's FMin and FMax define neither NaN nor the order of the zeros.
static Value extremum(SpirvBuilder &b, Operation *op, Value x, Value y) {
  bool isMaximum = isa<arith::MaximumFOp, arith::MaxNumFOp>(op);
  Value takesX = isMaximum ? b.test<spirv::FOrdGreaterThanOp>(x, y)
                           : b.test<spirv::FOrdLessThanOp>(x, y);
  Value result = b.select(takesX, x, y);
  if (!hasFlag(op, arith::FastMathFlags::nsz)) {
    Value xBits = b.bitsOf(x), yBits = b.bitsOf(y);
    Value tie = b.bitcast(isMaximum ? b.apply<spirv::BitwiseAndOp>(xBits, yBits)
                                    : b.bitOr(xBits, yBits),
                          x.getType());
    result = b.select(b.test<spirv::FOrdEqualOp>(x, y), tie, result);
  }
  if (hasFlag(op, arith::FastMathFlags::nnan))
    return result;
  // So far a NaN on either side gives y.
  bool keepsNaN = isa<arith::MaximumFOp, arith::MinimumFOp>(op);
  return b.select(isNaN(b, keepsNaN ? x : y), x, result);
}

static Value copySign(SpirvBuilder &b, Value magnitude, Value sign) {
  int64_t signBit = APInt::getSignMask(widthOf(sign)).getSExtValue();
  Value rest = b.mask(b.bitsOf(magnitude), ~signBit);
  return b.bitcast(b.bitOr(rest, b.mask(b.bitsOf(sign), signBit)),
                   sign.getType());
}

static Value roundEven(SpirvBuilder &b, Value x) {
  if (widthOf(x) < 64)
    return b.exactly<spirv::GLRoundEvenOp>(x);
  // In f64, lavapipe rounds 1.5 to 1 and -0 to 0.
  Value whole = b.constant(b.getF64FloatAttr(0x1p52));
  Value magnitude = b.exactly<spirv::GLFAbsOp>(x);
  Value rounded = b.exactly<spirv::FSubOp>(
      b.exactly<spirv::FAddOp>(magnitude, whole), whole);
  Value isSmall = b.test<spirv::FOrdLessThanOp>(magnitude, whole);
  return b.select(isSmall, copySign(b, rounded, x), x);
}

/// The bf16 nearest to an f32, ties to even, as an f32.
static Value roundToBFloat(SpirvBuilder &b, Value x) {
  Value bits = b.bitsOf(x);
  Value isOdd = b.mask(b.shiftRight(bits, 16), 1);
  Value rounded = b.add(bits, b.add(isOdd, b.int32(0x7fff)));
  Value quiet = b.bitOr(bits, b.int32(0x400000));
  return b.bitcast(b.mask(b.select(isNaN(b, x), quiet, rounded), 0xffff0000),
                   x.getType());
}

/// An f64 as an f32 whose last bit says whether anything was dropped, so that a
/// second rounding gives what a single one would.
static Value narrowToOdd(SpirvBuilder &b, Value x) {
  Value nearest = b.emit<spirv::FConvertOp>(b.getF32Type(), x);
  Value back = b.exactly<spirv::GLFAbsOp>(
      b.emit<spirv::FConvertOp>(x.getType(), nearest));
  Value magnitude = b.exactly<spirv::GLFAbsOp>(x);
  Value isBeyond = b.test<spirv::FOrdGreaterThanOp>(back, magnitude);
  Value isInexact = b.test<spirv::FOrdNotEqualOp>(back, magnitude);
  Value bits = b.bitsOf(nearest);
  bits = b.sub(bits, b.resize(isBeyond, bits.getType()));
  return b.bitcast(b.bitOr(bits, b.resize(isInexact, bits.getType())),
                   nearest.getType());
}

static Value convertFloat(SpirvBuilder &b, Value x, Type element) {
  if (widthOf(x) == 64 && element.getIntOrFloatBitWidth() == 16)
    x = narrowToOdd(b, x);
  if (Type type = registerType(element); x.getType() != type)
    x = b.emit<spirv::FConvertOp>(type, x);
  return element.isBF16() ? roundToBFloat(b, x) : x;
}

/// The same as `narrowToOdd`, for an integer.
static Value integerToOdd(SpirvBuilder &b, Value x, bool isSigned) {
  Value isNegative = isSigned ? b.test<spirv::SLessThanOp>(x, b.like(x, 0))
                              : b.integer(b.getI1Type(), 0);
  Value magnitude = b.select(isNegative, b.apply<spirv::SNegateOp>(x), x);
  Value allButTop = b.like(x, (int64_t{1} << (widthOf(x) - 24)) - 1);
  Value zeros = countLeadingZeros(b, b.bitOr(magnitude, b.like(x, 1)));
  Value dropped = b.apply<spirv::ShiftRightLogicalOp>(allButTop, zeros);
  // The sum carries into the last bit that is kept if any dropped bit is set.
  Value sticky =
      b.add(b.apply<spirv::BitwiseAndOp>(magnitude, dropped), dropped);
  Value marked = b.bitOr(magnitude, sticky);
  Value kept =
      b.apply<spirv::BitwiseAndOp>(marked, b.apply<spirv::NotOp>(dropped));
  Value real = b.emit<spirv::ConvertUToFOp>(b.getF32Type(), kept);
  return b.select(isNegative, b.exactly<spirv::FNegateOp>(real), real);
}

static Value fromInteger(SpirvBuilder &b, Value x, Type element,
                         bool isSigned) {
  if (element.isBF16() && widthOf(x) >= 32)
    return roundToBFloat(b, integerToOdd(b, x, isSigned));
  if (widthOf(x) < 32)
    x = b.resize(x, b.getI32Type(), isSigned);
  // An integer that f32 must round is infinite in f16.
  Type type = element.isF64() ? element : b.getF32Type();
  return convertFloat(b,
                      isSigned ? b.emit<spirv::ConvertSToFOp>(type, x)
                               : b.emit<spirv::ConvertUToFOp>(type, x),
                      element);
}

static Value toInteger(SpirvBuilder &b, Value x, Type element, bool isSigned) {
  Type type = element.isInteger(64) ? element : b.getI32Type();
  return b.resize(isSigned ? b.emit<spirv::ConvertFToSOp>(type, x)
                           : b.emit<spirv::ConvertFToUOp>(type, x),
                  element);
}

static Value lowerCast(SpirvBuilder &b, Operation *op, Value x) {
  Type from = getElementTypeOrSelf(op->getOperand(0));
  Type to = getElementTypeOrSelf(op->getResult(0));
  if (auto truncation = dyn_cast<arith::TruncFOp>(op)) {
    constexpr auto nearest = arith::RoundingMode::to_nearest_even;
    bool isNearest = truncation.getRoundingmode().value_or(nearest) == nearest;
    return isNearest ? convertFloat(b, x, to) : Value();
  }
  if (isa<arith::ExtFOp>(op))
    return convertFloat(b, x, to);
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return b.hide(fromInteger(b, x, to, isa<arith::SIToFPOp>(op)));
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return toInteger(b, x, to, isa<arith::FPToSIOp>(op));
  if (!isa<arith::BitcastOp>(op))
    return {};
  Value result = fromMemory(b, toMemory(b, x, from, memoryType(to)), to);
  return isa<FloatType>(to) ? b.hide(result) : result;
}

/// The product that operand `index` of a sum may be fused with, or null.
static spirv::FMulOp fusableProduct(Operation *sum, unsigned index,
                                    Value lane) {
  Operation *source = sum->getOperand(index).getDefiningOp();
  bool mayFuse = hasFlag(sum, arith::FastMathFlags::contract) &&
                 isa_and_present<arith::MulFOp>(source) &&
                 hasFlag(source, arith::FastMathFlags::contract);
  return mayFuse ? lane.getDefiningOp<spirv::FMulOp>() : nullptr;
}

// Leaving out NoContraction would also let the driver reorder, which `contract`
// does not allow. So the fusing is done here.
static Value lowerSum(SpirvBuilder &b, Operation *op, Value x, Value y) {
  bool subtracts = isa<arith::SubFOp>(op);
  auto withSign = [&](Value term) {
    return subtracts ? b.exactly<spirv::FNegateOp>(term) : term;
  };
  if (spirv::FMulOp product = fusableProduct(op, 0, x))
    return b.exactly<spirv::GLFmaOp>(product.getOperand1(),
                                     product.getOperand2(), withSign(y));
  if (spirv::FMulOp product = fusableProduct(op, 1, y))
    return b.exactly<spirv::GLFmaOp>(withSign(product.getOperand1()),
                                     product.getOperand2(), x);
  return subtracts ? b.exactly<spirv::FSubOp>(x, y)
                   : b.exactly<spirv::FAddOp>(x, y);
}

/// The ops whose result must be rounded to its element type.
static Value lowerRounded(SpirvBuilder &b, Operation *op, const ScalarList &x) {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<arith::AddFOp, arith::SubFOp>(
          [&](Operation *) { return lowerSum(b, op, x[0], x[1]); })
      .Case([&](arith::MulFOp) { return b.exactly<spirv::FMulOp>(x[0], x[1]); })
      .Case([&](arith::DivFOp) { return b.exactly<spirv::FDivOp>(x[0], x[1]); })
      .Case([&](math::SqrtOp) { return b.exactly<spirv::GLSqrtOp>(x[0]); })
      .Default(Value());
}

static Value lowerExact(SpirvBuilder &b, Operation *op, const ScalarList &x) {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::CmpFOp cmp) {
        return compare(b, cmp.getPredicate(), x[0], x[1]);
      })
      .Case<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
            arith::MinNumFOp>(
          [&](Operation *) { return extremum(b, op, x[0], x[1]); })
      .Case([&](arith::NegFOp) { return b.exactly<spirv::FNegateOp>(x[0]); })
      .Case([&](math::AbsFOp) { return b.exactly<spirv::GLFAbsOp>(x[0]); })
      .Case([&](math::CopySignOp) { return copySign(b, x[0], x[1]); })
      .Case([&](math::FloorOp) { return b.exactly<spirv::GLFloorOp>(x[0]); })
      .Case([&](math::CeilOp) { return b.exactly<spirv::GLCeilOp>(x[0]); })
      .Case([&](math::RoundEvenOp) { return roundEven(b, x[0]); })
      .Case([&](math::TruncOp) {
        Value whole =
            b.exactly<spirv::GLFloorOp>(b.exactly<spirv::GLFAbsOp>(x[0]));
        return copySign(b, whole, x[0]);
      })
      .Default([&](Operation *) { return lowerCast(b, op, x[0]); });
}

ScalarList lowerFloatLane(SpirvBuilder &b, Operation *op, const ScalarList &x) {
  // f32 has over twice the bits of bf16, so rounding twice does no harm.
  if (Value result = lowerRounded(b, op, x))
    return {convertFloat(b, result, getElementTypeOrSelf(op->getResult(0)))};
  if (Value result = lowerExact(b, op, x))
    return {result};
  return {};
}

} // namespace multiramp::tospirv
