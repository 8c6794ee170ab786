// Elementwise ops on floats. Each is computed in double and rounded once to
// the result's format. Nothing is ever contracted or reassociated.

#include "lib/Interpreter/Execute/Handlers.h"

#include "llvm/ADT/StringMap.h"

#include <algorithm>
#include <cmath>

namespace multiramp::interp {
namespace {

using Op = const Instruction &;

/// Reads one lane of each operand and makes the result, gathering the taints,
/// and the poison of a broken `nnan` or `ninf`, on the way.
class Computation {
public:
  Computation(Op op, const Lane *lanes) : op(op), lanes(lanes) {}

  int64_t bits(Slot operand) {
    taint = std::max(taint, lanes[operand].taint);
    return lanes[operand].bits;
  }
  double number(Slot operand) {
    return checked(toDouble(op.type, bits(operand)));
  }
  /// For an op that must keep the payload of a NaN.
  int64_t floatBits(Slot operand) {
    number(operand);
    return lanes[operand].bits;
  }

  Lane exactly(int64_t result) const { return {result, taint}; }
  Lane truth(bool result) const { return exactly(result ? -1 : 0); }
  Lane poison() const { return {0, op.site}; }
  Lane rounded(double value) {
    int64_t result = fromDouble(op.resultType, value);
    if (op.flags != 0)
      checked(toDouble(op.resultType, result));
    return exactly(result);
  }

  Op op;

private:
  double checked(double value) {
    if (op.flags != 0 && (((op.flags & NoNaNs) && std::isnan(value)) ||
                          ((op.flags & NoInfinities) && std::isinf(value))))
      taint = std::max(taint, op.site);
    return value;
  }

  const Lane *lanes;
  Taint taint = 0;
};

template <Lane (*Fn)(Computation)>
const Instruction *eachLane(Op op, Lane *frame, Executor &) {
  for (uint32_t k = 0; k < op.lanes; ++k)
    frame[op.result + k] = Fn(Computation(op, frame + k));
  return &op + 1;
}

template <double (*Fn)(double)>
Lane ofOne(Computation c) {
  return c.rounded(Fn(c.number(c.op.a)));
}
template <double (*Fn)(double, double)>
Lane ofTwo(Computation c) {
  double x = c.number(c.op.a);
  return c.rounded(Fn(x, c.number(c.op.b)));
}
template <double (*Fn)(double)>
constexpr Handler unary = eachLane<ofOne<Fn>>;
template <double (*Fn)(double, double)>
constexpr Handler binary = eachLane<ofTwo<Fn>>;

double add(double x, double y) { return x + y; }
double subtract(double x, double y) { return x - y; }
double multiply(double x, double y) { return x * y; }
double divide(double x, double y) { return x / y; }
double identity(double x) { return x; }
double reciprocalRoot(double x) { return 1 / std::sqrt(x); }

/// Counts -0.0 as less than +0.0.
bool isLess(double x, double y) {
  return x < y || (x == y && std::signbit(x) && !std::signbit(y));
}
double minimum(double x, double y) {
  return std::isunordered(x, y) ? x + y : std::min(x, y, isLess);
}
double maximum(double x, double y) {
  return std::isunordered(x, y) ? x + y : std::max(x, y, isLess);
}
template <double (*Fn)(double, double)>
double ignoringNaN(double x, double y) {
  if (std::isnan(x))
    return y;
  return std::isnan(y) ? x : Fn(x, y);
}

Lane fused(Computation c) {
  double x = c.number(c.op.a);
  double y = c.number(c.op.b);
  return c.rounded(fusedMultiplyAdd(c.op.type, x, y, c.number(c.op.c)));
}
Lane clamp(Computation c) {
  double x = c.number(c.op.a);
  double low = c.number(c.op.b);
  double high = c.number(c.op.c);
  return c.rounded(maximum(minimum(x, high), low));
}
Lane integerPower(Computation c) {
  double x = c.number(c.op.a);
  int64_t n = c.bits(c.op.b);
  // A huge exponent loses its parity as a double.
  double magnitude = std::pow(std::fabs(x), static_cast<double>(n));
  return c.rounded(n % 2 != 0 ? std::copysign(magnitude, x) : magnitude);
}

Lane negate(Computation c) {
  return c.exactly(c.floatBits(c.op.a) ^ c.op.type.signBit());
}
Lane absolute(Computation c) {
  return c.exactly(c.floatBits(c.op.a) & ~c.op.type.signBit());
}
Lane copySign(Computation c) {
  int64_t sign = c.floatBits(c.op.b) & c.op.type.signBit();
  return c.exactly((c.floatBits(c.op.a) & ~c.op.type.signBit()) | sign);
}

Lane compare(Computation c) {
  double x = c.number(c.op.a);
  double y = c.number(c.op.b);
  Relation relation = Unordered;
  if (x < y)
    relation = Less;
  else if (x == y)
    relation = Equal;
  else if (x > y)
    relation = Greater;
  return c.truth((c.op.immediate & relation) != 0);
}
Lane isNaN(Computation c) { return c.truth(std::isnan(c.number(c.op.a))); }
Lane isInfinite(Computation c) { return c.truth(std::isinf(c.number(c.op.a))); }
Lane isFinite(Computation c) {
  return c.truth(std::isfinite(c.number(c.op.a)));
}
Lane isNormal(Computation c) {
  // Infinity has every bit of the exponent set, and no other.
  int64_t exponentBits = fromDouble(c.op.type, HUGE_VAL);
  int64_t exponent = c.floatBits(c.op.a) & exponentBits;
  return c.truth(exponent != 0 && exponent != exponentBits);
}

template <bool IsSigned>
Lane fromInteger(Computation c) {
  int64_t x = c.bits(c.op.a);
  return c.exactly(c.op.resultType.wrap(
      encodeIntegerAsFloat(c.op.resultType.floatType(),
                           IsSigned ? x : c.op.type.asUnsigned(x), IsSigned)));
}
/// The cast of `x`, which the result's type cannot hold.
Lane saturate(Computation c, double x, int64_t least, int64_t greatest) {
  if (c.op.flags & Lowered)
    return c.poison();
  if (std::isnan(x))
    return c.exactly(0);
  return c.exactly(x < 0 ? least : greatest);
}

Lane toSigned(Computation c) {
  double x = std::trunc(c.number(c.op.a));
  double limit = std::ldexp(1, c.op.resultType.width - 1);
  if (x >= -limit && x < limit)
    return c.exactly(static_cast<int64_t>(x));
  return saturate(c, x, c.op.resultType.signBit(), ~c.op.resultType.signBit());
}

Lane toUnsigned(Computation c) {
  double x = std::trunc(c.number(c.op.a));
  if (x >= 0 && x < std::ldexp(1, c.op.resultType.width))
    return c.exactly(c.op.resultType.wrap(static_cast<uint64_t>(x)));
  return saturate(c, x, 0, -1);
}

} // namespace

Handler handlers::findFloatOp(std::string_view name) {
  static const llvm::StringMap<Handler> ops = {
      {"arith.addf", binary<add>},
      {"arith.cmpf", eachLane<compare>},
      {"arith.divf", binary<divide>},
      {"arith.extf", unary<identity>},
      {"arith.fptosi", eachLane<toSigned>},
      {"arith.fptoui", eachLane<toUnsigned>},
      {"arith.maximumf", binary<maximum>},
      {"arith.maxnumf", binary<ignoringNaN<maximum>>},
      {"arith.minimumf", binary<minimum>},
      {"arith.minnumf", binary<ignoringNaN<minimum>>},
      {"arith.mulf", binary<multiply>},
      {"arith.negf", eachLane<negate>},
      {"arith.remf", binary<::fmod>},
      {"arith.sitofp", eachLane<fromInteger<true>>},
      {"arith.subf", binary<subtract>},
      {"arith.truncf", unary<identity>},
      {"arith.uitofp", eachLane<fromInteger<false>>},
      {"math.absf", eachLane<absolute>},
      {"math.acos", unary<::acos>},
      {"math.acosh", unary<::acosh>},
      {"math.asin", unary<::asin>},
      {"math.asinh", unary<::asinh>},
      {"math.atan", unary<::atan>},
      {"math.atan2", binary<::atan2>},
      {"math.atanh", unary<::atanh>},
      {"math.cbrt", unary<::cbrt>},
      {"math.ceil", unary<::ceil>},
      {"math.clampf", eachLane<clamp>},
      {"math.copysign", eachLane<copySign>},
      {"math.cos", unary<::cos>},
      {"math.cosh", unary<::cosh>},
      {"math.erf", unary<::erf>},
      {"math.erfc", unary<::erfc>},
      {"math.exp", unary<::exp>},
      {"math.exp2", unary<::exp2>},
      {"math.expm1", unary<::expm1>},
      {"math.floor", unary<::floor>},
      {"math.fma", eachLane<fused>},
      {"math.fpowi", eachLane<integerPower>},
      {"math.isfinite", eachLane<isFinite>},
      {"math.isinf", eachLane<isInfinite>},
      {"math.isnan", eachLane<isNaN>},
      {"math.isnormal", eachLane<isNormal>},
      {"math.log", unary<::log>},
      {"math.log10", unary<::log10>},
      {"math.log1p", unary<::log1p>},
      {"math.log2", unary<::log2>},
      {"math.powf", binary<::pow>},
      {"math.round", unary<::round>},
      {"math.roundeven", unary<::nearbyint>},
      {"math.rsqrt", unary<reciprocalRoot>},
      {"math.sin", unary<::sin>},
      {"math.sinh", unary<::sinh>},
      {"math.sqrt", unary<::sqrt>},
      {"math.tan", unary<::tan>},
      {"math.tanh", unary<::tanh>},
      {"math.trunc", unary<::trunc>},
  };
  return ops.lookup(name);
}

} // namespace multiramp::interp
