#include "passes/ExpandMath/Functions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

#include <numbers>

using namespace mlir;

namespace multiramp::expandmath {

/// x^y, given y * log|x| for a finite x other than 0.
static Real powerFromLog(Real x, Real y, Wide logarithm, Predicate isOdd) {
  Real magnitude = abs(x);
  Predicate isZero = equal(magnitude, 0.0);
  Real limit = select(isZero ^ (y < 0.0), 0.0, kInfinity);
  Real result = select(isZero | equal(magnitude, kInfinity), limit,
                       wideExp(logarithm).value());
  result = select(isOdd, copySign(result, x), result);
  result = select(isNaN(x) | isNaN(y), kNaN, result);
  return select(equal(y, 0.0) | equal(x, 1.0), 1.0, result);
}

Real pow(Real x, Real y) {
  // Beyond this all exponents are even, and give 0, 1 or infinity.
  double limit = std::ldexp(1.0, x.format().precision + 12);
  y = atLeast(atMost(y, limit), -limit);
  Predicate isFraction = abs(y - trunc(y)) > 0.0;
  Real half = y * 0.5;
  Predicate isOdd = equal(abs(half - trunc(half)), 0.5);
  Real result = powerFromLog(x, y, wideLog(abs(x)) * y, isOdd);
  return select(isFraction & (x < 0.0) & (x > -kInfinity), kNaN, result);
}

std::optional<Real> powByConstant(Real x, double y) {
  if (y == 1)
    return x;
  if (y == 2)
    return x * x;
  if (y == -1)
    return 1.0 / x;
  // Unlike the root, the power of -0 is +0, and that of -infinity is infinite.
  if (y == 0.5)
    return select(equal(x, -kInfinity), kInfinity, sqrt(x) + 0.0);
  if (y < 3 || y > 16 || y != std::trunc(y))
    return std::nullopt;

  // The products are in twice the precision. Scaling by a power of two keeps
  // their low parts from underflowing, and their high parts from overflowing
  // early.
  auto n = static_cast<int>(y);
  const FloatLayout &format = x.format();
  int shift = 2 * format.precision / n + 1;
  Predicate isSmall = abs(x) < 1.0;
  Real base = x * select(isSmall, std::ldexp(1.0, shift), 0.5);
  Wide power = twoProduct(base, base);
  for (int bit = static_cast<int>(llvm::Log2_32(n)) - 1; bit >= 0; --bit) {
    if (n >> bit & 1)
      power = power * base;
    if (bit > 0)
      power = power * power;
  }
  // The low part of an infinite product is NaN, and that of a zero has no sign.
  Real sum = power.high + power.low;
  Real result = copySign(select(isFinite(sum), sum, power.high), power.high);
  return result *
         select(isSmall, std::ldexp(1.0, -shift * n), std::ldexp(1.0, n));
}

Real powi(Real x, Value exponent) {
  Expansion &context = *x.context();
  if (getElementTypeOrSelf(exponent).isIndex())
    exponent = context.create<arith::IndexCastOp>(
        context.lanesOf(context.builder.getI64Type()), exponent);
  else if (getElementTypeOrSelf(exponent).getIntOrFloatBitWidth() < 32)
    exponent = context.create<arith::ExtSIOp>(
        context.lanesOf(context.builder.getI32Type()), exponent);
  auto part = [&](int64_t mask) {
    Type type = exponent.getType();
    Value bits = context.create<arith::AndIOp>(
        exponent,
        context.constant(type,
                         IntegerAttr::get(getElementTypeOrSelf(type), mask)));
    return Real(context,
                context.create<arith::SIToFPOp>(context.realType, bits));
  };
  // Two parts hold every exponent that does not give 0, 1 or infinity.
  Wide y = twoSum(part(~0xfff), part(0xfff));
  return powerFromLog(x, y.high, wideLog(abs(x)) * y, part(1) > 0.0);
}

Real cbrt(Real x) {
  Decomposed parts = decompose(abs(x), std::numbers::sqrt2 / 2);
  Bits third = nearestWhole(toReal(parts.exponent), 1.0 / 3).bits;
  Real cube = parts.significand * powerOfTwo(parts.exponent - third * 3);

  // Each of Newton's steps doubles the 7.5 good bits of the guess.
  Real root = polynomial(cube, kCbrtGuess);
  for (int step = x.format().pick(1, 2); step > 0; --step)
    root = mulAdd(cube / (root * root) - root, 1.0 / 3, root);
  Wide square = twoProduct(root, root);
  Wide reached = square * root;
  root = root - ((reached.high - cube) + reached.low) / (square.high * 3.0);

  Real result = copySign(root * powerOfTwo(third), x);
  return select(isFinite(x) & !equal(x, 0.0), result, x);
}

Value integerPow(OpBuilder &builder, Location location, Value base,
                 Value exponent) {
  ImplicitLocOpBuilder b(location, builder);
  Type type = base.getType();
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(type));
  Value one = arith::ConstantOp::create(b, b.getOneAttr(type));
  auto isSet = [&](Value value) -> Value {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::ne, value, zero);
  };

  // Under a negative exponent, 1 and -1 go by its parity and the rest vanish.
  Value isNegative =
      arith::CmpIOp::create(b, arith::CmpIPredicate::slt, exponent, zero);
  Value isUnit = arith::OrIOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::eq, base, one),
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                            arith::AddIOp::create(b, base, one), zero));
  Value start = arith::SelectOp::create(
      b, isNegative, arith::SelectOp::create(b, isUnit, one, zero), one);
  // An i1 has no positive exponent, and shifting it would give poison.
  if (getElementTypeOrSelf(type).isInteger(1))
    return start;
  exponent = arith::SelectOp::create(
      b, isNegative, arith::AndIOp::create(b, exponent, one), exponent);

  SmallVector<Value> initial{start, base, exponent};
  auto loop = scf::WhileOp::create(
      b, ValueRange(initial).getTypes(), initial,
      [&](OpBuilder &inner, Location, ValueRange state) {
        OpBuilder::InsertionGuard guard(b);
        b.setInsertionPointToEnd(inner.getBlock());
        scf::ConditionOp::create(b, anyLane(b, isSet(state[2])), state);
      },
      [&](OpBuilder &inner, Location, ValueRange state) {
        OpBuilder::InsertionGuard guard(b);
        b.setInsertionPointToEnd(inner.getBlock());
        Value factor = arith::SelectOp::create(
            b, isSet(arith::AndIOp::create(b, state[2], one)), state[1], one);
        scf::YieldOp::create(
            b, ValueRange{arith::MulIOp::create(b, state[0], factor),
                          arith::MulIOp::create(b, state[1], state[1]),
                          arith::ShRUIOp::create(b, state[2], one)});
      });
  return loop.getResult(0);
}

} // namespace multiramp::expandmath
