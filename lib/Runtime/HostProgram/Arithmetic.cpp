#include "lib/Runtime/HostProgram/Arithmetic.h"

#include "lib/Support/Numbers.h"

#include <algorithm>
#include <cmath>

namespace multiramp::host {

/// `a` and `b` are not NaN. Negative zero is the lesser zero.
static double pickFloat(double a, double b, bool wantsLesser) {
  bool isLess = a < b || (a == b && std::signbit(a));
  return isLess == wantsLesser ? a : b;
}

/// A double has more than twice the digits of any narrower type, so rounding
/// its result again gives what that type's own operation would.
static double evaluateFloat(BinaryOp op, double a, double b) {
  switch (op) {
  case BinaryOp::AddF:
    return a + b;
  case BinaryOp::SubF:
    return a - b;
  case BinaryOp::MulF:
    return a * b;
  case BinaryOp::DivF:
    return a / b;
  case BinaryOp::RemF:
    return std::fmod(a, b);
  case BinaryOp::MinimumF:
  case BinaryOp::MaximumF:
    return std::isunordered(a, b) ? a + b
                                  : pickFloat(a, b, op == BinaryOp::MinimumF);
  default:
    if (std::isunordered(a, b))
      return std::isnan(a) ? b : a;
    return pickFloat(a, b, op == BinaryOp::MinNumF);
  }
}

int64_t saturate(BinaryOp op, ElementType type, int64_t a, int64_t b) {
  int64_t result;
  if (op == BinaryOp::AddSaturated && __builtin_add_overflow(a, b, &result))
    result = a < 0 ? INT64_MIN : INT64_MAX;
  if (op == BinaryOp::MulSaturated && __builtin_mul_overflow(a, b, &result))
    result = (a < 0) != (b < 0) ? INT64_MIN : INT64_MAX;
  int64_t most = INT64_MAX >> (64 - bitWidth(type));
  return std::clamp(result, -most - 1, most);
}

uint64_t divideSigned(BinaryOp op, int64_t a, int64_t b) {
  if (b == -1)
    return op == BinaryOp::RemS ? 0 : -static_cast<uint64_t>(a);
  int64_t quotient = a / b, remainder = a % b;
  bool isNegative = (a < 0) != (b < 0);
  if (op == BinaryOp::CeilDivS)
    return quotient + (remainder != 0 && !isNegative);
  if (op == BinaryOp::FloorDivS)
    return quotient - (remainder != 0 && isNegative);
  return op == BinaryOp::RemS ? remainder : quotient;
}

bool evaluate(BinaryOp op, ElementType type, uint64_t lhs, uint64_t rhs,
              uint64_t &result) {
  if (isFloat(type)) {
    result = encodeFloat(type, evaluateFloat(op, decodeFloat(type, lhs),
                                             decodeFloat(type, rhs)));
    return true;
  }
  return evaluateOnIntegers(op, type, lhs, rhs, result);
}

template <typename T>
static CompareRelation relate(T a, T b) {
  return a < b ? Less : a > b ? Greater : a == b ? Equal : Unordered;
}

bool compare(uint64_t relations, ElementType type, uint64_t lhs, uint64_t rhs) {
  if (isFloat(type))
    return relations & relate(decodeFloat(type, lhs), decodeFloat(type, rhs));
  if (relations & AsUnsigned)
    return relations & relate(truncateBits(type, lhs), truncateBits(type, rhs));
  return relations & relate(signExtend(type, lhs), signExtend(type, rhs));
}

static uint64_t truncateFloat(double value, bool isSigned) {
  if (isSigned)
    return value >= -0x1p63 && value < 0x1p63 ? static_cast<int64_t>(value) : 0;
  return value > -1 && value < 0x1p64 ? static_cast<uint64_t>(value) : 0;
}

uint64_t convert(uint64_t bits, ElementType from, ElementType to,
                 bool isSigned) {
  if (isFloat(from)) {
    double value = decodeFloat(from, bits);
    return isFloat(to) ? encodeFloat(to, value)
                       : truncateBits(to, truncateFloat(value, isSigned));
  }
  uint64_t wide = isSigned ? signExtend(from, bits) : truncateBits(from, bits);
  return isFloat(to) ? encodeIntegerAsFloat(to, wide, isSigned)
                     : truncateBits(to, wide);
}

} // namespace multiramp::host
