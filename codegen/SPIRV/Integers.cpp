// Integer arithmetic on one lane.

#include "codegen/SPIRV/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::tospirv {

static Value compare(SpirvBuilder &b, arith::CmpIPredicate predicate, Value x,
                     Value y) {
  switch (predicate) {
  case arith::CmpIPredicate::eq:
    return b.test<spirv::IEqualOp>(x, y);
  case arith::CmpIPredicate::ne:
    return b.test<spirv::INotEqualOp>(x, y);
  case arith::CmpIPredicate::slt:
    return b.test<spirv::SLessThanOp>(x, y);
  case arith::CmpIPredicate::sle:
    return b.test<spirv::SLessThanEqualOp>(x, y);
  case arith::CmpIPredicate::sgt:
    return b.test<spirv::SGreaterThanOp>(x, y);
  case arith::CmpIPredicate::sge:
    return b.test<spirv::SGreaterThanEqualOp>(x, y);
  case arith::CmpIPredicate::ult:
    return b.test<spirv::ULessThanOp>(x, y);
  case arith::CmpIPredicate::ule:
    return b.test<spirv::ULessThanEqualOp>(x, y);
  case arith::CmpIPredicate::ugt:
    return b.test<spirv::UGreaterThanOp>(x, y);
  case arith::CmpIPredicate::uge:
    return b.test<spirv::UGreaterThanEqualOp>(x, y);
  }
  llvm_unreachable("unknown predicate");
}

static Value isNegative(SpirvBuilder &b, Value x) {
  return b.test<spirv::SLessThanOp>(x, b.like(x, 0));
}

// Vulkan leaves OpSRem undefined for negative operands.
static Value signedRemainder(SpirvBuilder &b, Value x, Value y) {
  return b.sub(x, b.mul(b.apply<spirv::SDivOp>(x, y), y));
}

static Value roundedQuotient(SpirvBuilder &b, Value x, Value y, bool roundsUp) {
  Value quotient = b.apply<spirv::SDivOp>(x, y);
  Value isInexact = b.test<spirv::INotEqualOp>(b.mul(quotient, y), x);
  Value signs = b.apply<spirv::BitwiseXorOp>(x, y);
  Value wentTheOtherWay =
      roundsUp ? b.test<spirv::SGreaterThanEqualOp>(signs, b.like(x, 0))
               : isNegative(b, signs);
  Value moves = b.test<spirv::LogicalAndOp>(isInexact, wentTheOtherWay);
  return b.add(quotient, b.resize(moves, x.getType(), /*isSigned=*/!roundsUp));
}

static Value unsignedCeiling(SpirvBuilder &b, Value x, Value y) {
  Value quotient = b.apply<spirv::UDivOp>(x, y);
  Value isInexact = b.test<spirv::INotEqualOp>(b.mul(quotient, y), x);
  return b.add(quotient, b.resize(isInexact, x.getType()));
}

/// The upper half of the product of two unsigned 64-bit integers.
static Value productHigh64(SpirvBuilder &b, Value x, Value y) {
  Value xLow = b.mask(x, UINT32_MAX), xHigh = b.shiftRight(x, 32);
  Value yLow = b.mask(y, UINT32_MAX), yHigh = b.shiftRight(y, 32);
  Value lowest = b.shiftRight(b.mul(xLow, yLow), 32);
  Value first = b.add(b.mul(xHigh, yLow), lowest);
  Value second = b.mul(xLow, yHigh);
  second = b.shiftRight(b.add(second, b.mask(first, UINT32_MAX)), 32);
  Value highest = b.add(b.mul(xHigh, yHigh), second);
  return b.add(highest, b.shiftRight(first, 32));
}

static ScalarList extendedProduct(SpirvBuilder &b, Value x, Value y,
                                  bool isSigned) {
  Type type = x.getType();
  if (unsigned width = widthOf(x); width < 64) {
    Type wide = b.getIntegerType(width == 32 ? 64 : 32);
    x = b.resize(x, wide, isSigned);
    Value product = b.mul(x, b.resize(y, wide, isSigned));
    return {b.resize(product, type),
            b.resize(b.shiftRight(product, width), type)};
  }
  Value high = productHigh64(b, x, y);
  if (isSigned) {
    Value zero = b.like(x, 0);
    high = b.sub(high, b.select(isNegative(b, x), y, zero));
    high = b.sub(high, b.select(isNegative(b, y), x, zero));
  }
  return {b.mul(x, y), high};
}

// Vulkan counts and finds bits only in 32-bit words.
static Value countOnes(SpirvBuilder &b, Value x) {
  Value count = b.apply<spirv::BitCountOp>(b.resize(x, b.getI32Type()));
  if (widthOf(x) == 64)
    count = b.add(count, b.apply<spirv::BitCountOp>(
                             b.resize(b.shiftRight(x, 32), b.getI32Type())));
  return b.resize(count, x.getType());
}

Value countLeadingZeros(SpirvBuilder &b, Value x) {
  // The highest bit of 0 is -1.
  Value highest = b.apply<spirv::GLFindUMsbOp>(b.resize(x, b.getI32Type()));
  if (widthOf(x) == 64) {
    Value upper = b.apply<spirv::GLFindUMsbOp>(
        b.resize(b.shiftRight(x, 32), b.getI32Type()));
    Value inUpper = b.add(upper, b.int32(32));
    highest = b.select(isNegative(b, upper), highest, inUpper);
  }
  return b.resize(b.sub(b.int32(widthOf(x) - 1), highest), x.getType());
}

static Value countTrailingZeros(SpirvBuilder &b, Value x) {
  Value below = b.sub(x, b.like(x, 1));
  return countOnes(
      b, b.apply<spirv::BitwiseAndOp>(below, b.apply<spirv::NotOp>(x)));
}

/// The ops that need operands of 8 bits or more.
static ScalarList lowerArithmetic(SpirvBuilder &b, Operation *op,
                                  const ScalarList &x) {
  auto binary = [&]<typename Op>(Op) {
    return ScalarList{b.apply<Op>(x[0], x[1])};
  };
  auto pick = [&](arith::CmpIPredicate first) {
    return ScalarList{b.select(compare(b, first, x[0], x[1]), x[0], x[1])};
  };
  return llvm::TypeSwitch<Operation *, ScalarList>(op)
      .Case([&](arith::AddIOp) { return binary(spirv::IAddOp()); })
      .Case([&](arith::SubIOp) { return binary(spirv::ISubOp()); })
      .Case([&](arith::MulIOp) { return binary(spirv::IMulOp()); })
      .Case([&](arith::DivSIOp) { return binary(spirv::SDivOp()); })
      .Case([&](arith::DivUIOp) { return binary(spirv::UDivOp()); })
      .Case([&](arith::RemUIOp) { return binary(spirv::UModOp()); })
      .Case([&](arith::AndIOp) { return binary(spirv::BitwiseAndOp()); })
      .Case([&](arith::OrIOp) { return binary(spirv::BitwiseOrOp()); })
      .Case([&](arith::XOrIOp) { return binary(spirv::BitwiseXorOp()); })
      .Case([&](arith::ShLIOp) { return binary(spirv::ShiftLeftLogicalOp()); })
      .Case(
          [&](arith::ShRUIOp) { return binary(spirv::ShiftRightLogicalOp()); })
      .Case([&](arith::ShRSIOp) {
        return binary(spirv::ShiftRightArithmeticOp());
      })
      .Case([&](arith::MinSIOp) { return pick(arith::CmpIPredicate::slt); })
      .Case([&](arith::MaxSIOp) { return pick(arith::CmpIPredicate::sgt); })
      .Case([&](arith::MinUIOp) { return pick(arith::CmpIPredicate::ult); })
      .Case([&](arith::MaxUIOp) { return pick(arith::CmpIPredicate::ugt); })
      .Case([&](arith::RemSIOp) {
        return ScalarList{signedRemainder(b, x[0], x[1])};
      })
      .Case([&](arith::CeilDivUIOp) {
        return ScalarList{unsignedCeiling(b, x[0], x[1])};
      })
      .Case<arith::CeilDivSIOp, arith::FloorDivSIOp>([&](Operation *) {
        return ScalarList{
            roundedQuotient(b, x[0], x[1], isa<arith::CeilDivSIOp>(op))};
      })
      .Case([&](arith::CmpIOp cmp) {
        return ScalarList{compare(b, cmp.getPredicate(), x[0], x[1])};
      })
      .Case([&](arith::AddUIExtendedOp) {
        Value sum = b.add(x[0], x[1]);
        return ScalarList{sum, b.test<spirv::ULessThanOp>(sum, x[0])};
      })
      .Case([&](math::AbsIOp) {
        Value negated = b.apply<spirv::SNegateOp>(x[0]);
        return ScalarList{b.select(isNegative(b, x[0]), negated, x[0])};
      })
      .Case([&](math::CtPopOp) { return ScalarList{countOnes(b, x[0])}; })
      .Case([&](math::CountLeadingZerosOp) {
        return ScalarList{countLeadingZeros(b, x[0])};
      })
      .Case([&](math::CountTrailingZerosOp) {
        return ScalarList{countTrailingZeros(b, x[0])};
      })
      .Default(ScalarList());
}

static ScalarList lowerBoolean(SpirvBuilder &b, Operation *op, ScalarList x) {
  if (isa<arith::AndIOp>(op))
    return {b.test<spirv::LogicalAndOp>(x[0], x[1])};
  if (isa<arith::OrIOp>(op))
    return {b.test<spirv::LogicalOrOp>(x[0], x[1])};
  if (isa<arith::XOrIOp>(op))
    return {b.test<spirv::LogicalNotEqualOp>(x[0], x[1])};
  if (isa<math::CtPopOp>(op))
    return x;
  if (isa<math::CountLeadingZerosOp, math::CountTrailingZerosOp>(op))
    return {b.test<spirv::LogicalNotOp>(x[0])};

  // Sign extension keeps both the signed and the unsigned order.
  for (Value &operand : x)
    operand = b.resize(operand, b.getI32Type(), /*isSigned=*/true);
  ScalarList results = lowerArithmetic(b, op, x);
  for (Value &result : results)
    result = b.resize(result, b.getI1Type());
  return results;
}

ScalarList lowerIntegerLane(SpirvBuilder &b, Operation *op,
                            const ScalarList &x) {
  if (isa<arith::SelectOp>(op))
    return {b.select(x[0], x[1], x[2])};
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
          arith::IndexCastUIOp>(op)) {
    Type type = registerType(getElementTypeOrSelf(op->getResult(0)));
    bool isSigned = isa<arith::ExtSIOp, arith::IndexCastOp>(op);
    Value result = b.resize(x[0], type, isSigned);
    if (type.isInteger(64) && result.getDefiningOp<spirv::SConvertOp>())
      result = b.hideInteger(result);
    return {result};
  }
  if (isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op))
    return extendedProduct(b, x[0], x[1], isa<arith::MulSIExtendedOp>(op));
  return widthOf(x[0]) == 1 ? lowerBoolean(b, op, x)
                            : lowerArithmetic(b, op, x);
}

} // namespace multiramp::tospirv
