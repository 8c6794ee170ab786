#include "test/Unit/Math/Functions.h"

#include "lib/Support/Numbers.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

namespace multiramp::test {

using Exact = long double;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

FloatFormat formatOf(ElementType type) {
  switch (type) {
  case ElementType::F16:
    return {11, 15};
  case ElementType::BF16:
    return {8, 127};
  case ElementType::F32:
    return {24, 127};
  default:
    return {53, 1023};
  }
}

static double roundTo(ElementType type, double value) {
  return decodeFloat(type, encodeFloat(type, value));
}

static Function unary(const std::string &name, double bound,
                      Exact (*exact)(Exact)) {
  return {name, "%r = math." + name + " %x : $T", 1, bound,
          [=](ElementType, const Operands &x) { return exact(x[0]); }};
}

static Function binary(const std::string &name, const std::string &op,
                       double bound, Exact (*exact)(Exact, Exact)) {
  return {name, "%r = " + op + " %x, %y : $T", 2, bound,
          [=](ElementType, const Operands &x) { return exact(x[0], x[1]); }};
}

static Function predicate(const std::string &name,
                          bool (*holds)(ElementType, double)) {
  return {
      name, "%p = math." + name + " %x : $T\n%r = arith.uitofp %p : $B to $T",
      1, 0,
      [=](ElementType type, const Operands &x) { return holds(type, x[0]); }};
}

static Exact exactFma(ElementType type, const Operands &x) {
  if (type == ElementType::F32)
    return std::fmaf(x[0], x[1], x[2]);
  if (type == ElementType::F64)
    return std::fma(x[0], x[1], x[2]);
  // The product is exact. If the sum is not, one step towards the true value
  // keeps it from looking like a tie.
  double product = x[0] * x[1], sum = product + x[2];
  double dropped = std::abs(product) > std::abs(x[2]) ? product - sum + x[2]
                                                      : x[2] - sum + product;
  if (std::abs(dropped) > 0 && std::isfinite(sum))
    sum = std::nextafter(sum, dropped * kInfinity);
  return roundTo(type, sum);
}

static Exact exactClamp(ElementType, const Operands &x) {
  if (std::ranges::any_of(x, [](double value) { return std::isnan(value); }))
    return std::numeric_limits<Exact>::quiet_NaN();
  auto isBelow = [](double a, double b) {
    return a < b || (a == b && std::signbit(a) && !std::signbit(b));
  };
  return std::max(std::min(x[0], x[2], isBelow), x[1], isBelow);
}

/// The exponent of fpowi is its operand's whole part, with the last bit set if
/// `z` is negative; so it can be one that the float type cannot hold.
static Function integerPower() {
  return {"fpowi",
          "%n = arith.fptosi %y : $T to $I\n"
          "%minus = arith.negf %z : $T\n"
          "%isNegative = arith.cmpf olt, %z, %minus : $T\n"
          "%bit = arith.extui %isNegative : $B to $I\n"
          "%m = arith.ori %n, %bit : $I\n"
          "%r = math.fpowi %x, %m : $T, $I",
          3, 1, [](ElementType, const Operands &x) {
            return powl(x[0], static_cast<int32_t>(x[1]) | (x[2] < 0 ? 1 : 0));
          }};
}

static Function constantPower(const std::string &name, double exponent) {
  return {name,
          "%n = arith.constant $splat" + std::to_string(exponent) +
              "$close : $T\n%r = math.powf %x, %n : $T",
          1, 1,
          [=](ElementType, const Operands &x) { return powl(x[0], exponent); }};
}

const std::vector<Function> &functions() {
  static const std::vector<Function> all = {
      unary("exp", 1, expl),
      unary("exp2", 1.5, exp2l),
      unary("expm1", 2, expm1l),
      unary("log", 1.5, logl),
      unary("log2", 1, log2l),
      unary("log10", 1, log10l),
      unary("log1p", 1.5, log1pl),
      binary("powf", "math.powf", 1, powl),
      integerPower(),
      constantPower("square", 2),
      constantPower("reciprocal", -1),
      constantPower("halfPower", 0.5),
      constantPower("cube", 3),
      constantPower("thirteenthPower", 13),
      unary("cbrt", 1, cbrtl),
      unary("sqrt", 0.501, sqrtl),
      unary("rsqrt", 1.5, [](Exact x) { return 1 / sqrtl(x); }),
      unary("sin", 2, sinl),
      unary("cos", 2, cosl),
      {"sincos", "%s, %r = math.sincos %x : $T", 1, 2,
       [](ElementType, const Operands &x) { return cosl(x[0]); }},
      unary("tan", 3.5, tanl),
      unary("asin", 3, asinl),
      unary("acos", 2, acosl),
      unary("atan", 3, atanl),
      binary("atan2", "math.atan2", 3.5, atan2l),
      unary("sinh", 2, sinhl),
      unary("cosh", 2, coshl),
      unary("tanh", 3, tanhl),
      unary("asinh", 2.5, asinhl),
      unary("acosh", 3, acoshl),
      unary("atanh", 2.5, atanhl),
      unary("erf", 2, erfl),
      unary("erfc", 2, erfcl),
      unary("absf", 0, fabsl),
      unary("floor", 0, floorl),
      unary("ceil", 0, ceill),
      unary("trunc", 0, truncl),
      unary("round", 0, roundl),
      unary("roundeven", 0, rintl),
      binary("remf", "arith.remf", 0, fmodl),
      binary("copysign", "math.copysign", 0, copysignl),
      {"fma", "%r = math.fma %x, %y, %z : $T", 3, 0, exactFma},
      {"clampf", "%r = math.clampf %x to [%y, %z] : $T", 3, 0, exactClamp},
      predicate("isnan", [](ElementType, double x) { return std::isnan(x); }),
      predicate("isinf", [](ElementType, double x) { return std::isinf(x); }),
      predicate("isfinite",
                [](ElementType, double x) { return std::isfinite(x); }),
      predicate("isnormal",
                [](ElementType type, double x) {
                  return std::isfinite(x) &&
                         std::abs(x) >=
                             std::ldexp(1.0, 1 - formatOf(type).maxExponent);
                }),
  };
  return all;
}

static std::vector<double> edgesOf(ElementType type, bool few) {
  auto [precision, maxExponent] = formatOf(type);
  double epsilon = std::ldexp(1.0, 1 - precision);
  double normal = std::ldexp(1.0, 1 - maxExponent);
  double largest = std::ldexp(2 - epsilon, maxExponent);
  std::vector<double> magnitudes = {
      0, normal * epsilon, normal,   0.5, 1 - epsilon / 2, 1, 1 + epsilon, 2,
      3, largest,          kInfinity};
  if (!few)
    magnitudes.insert(
        magnitudes.end(),
        {normal * (1 - epsilon), 1e-8, 0.5 - epsilon / 4, 1.5, 2.5, 10, 27,
         1000, 1e30, std::numbers::pi, 1 / epsilon - 0.5, 1 / epsilon + 1,
         std::log(largest), std::log(largest) + 0.69,
         std::log(normal * epsilon),
         // The f32 and the f64 that are nearest to a multiple of pi/2.
         0x1.f37c8ap95, 0x1.6ac5b262ca1ffp849});
  std::vector<double> edges = {std::numeric_limits<double>::quiet_NaN()};
  for (double magnitude : magnitudes)
    edges.insert(edges.end(),
                 {roundTo(type, magnitude), roundTo(type, -magnitude)});
  return edges;
}

namespace {

class Sampler {
public:
  Sampler(ElementType type, uint64_t seed) : type(type), random(seed) {}

  Operands operandsFor(const Function &function) {
    Operands x = {number(), number(), number()};
    if (random() % 2 == 0)
      return x;
    // Independent operands would almost never reach the hard cases of these.
    if (function.name == "powf" || function.name == "fpowi")
      x[1] = between(-1.2, 1) * formatOf(type).maxExponent /
             std::log2(std::abs(x[0]));
    if (function.name == "fma")
      x = hardFma();
    for (double &operand : x)
      operand = roundTo(type, operand);
    return x;
  }

private:
  double between(double low, double high) {
    return low +
           (high - low) * std::ldexp(static_cast<double>(random() >> 11), -53);
  }
  double sign() { return random() % 2 == 0 ? 1 : -1; }

  double magnitude() {
    auto [precision, maxExponent] = formatOf(type);
    switch (random() % 7) {
    case 0:
      return between(0, 2);
    case 1:
      return between(0, 30);
    case 2:
      return between(0, 0.85 * maxExponent);
    case 3:
      return std::exp2(between(-precision - 4, precision + 4));
    case 4:
      return 1 + withSign(std::exp2(between(-precision, 0)));
    case 5:
      return std::floor(std::exp2(between(0, 22))) *
             (std::numbers::pi_v<Exact> / 2);
    default:
      return decodeFloat(type, truncateBits(type, random()));
    }
  }
  double withSign(double size) { return sign() * size; }
  double number() { return roundTo(type, withSign(magnitude())); }

  /// Short factors give ties. The addend cancels the product or breaks the tie,
  /// anywhere from the denormals to overflow.
  Operands hardFma() {
    auto [precision, maxExponent] = formatOf(type);
    auto factor = [&](int exponent) {
      int bits = static_cast<int>(between(1, precision));
      return withSign(std::ldexp(std::floor(std::ldexp(between(1, 2), bits)),
                                 exponent - bits));
    };
    int edge = random() % 2 == 0 ? maxExponent : -maxExponent;
    int exponent = static_cast<int>(
        random() % 2 == 0 ? between(-9, 9) : edge + between(-precision - 2, 4));
    double a = factor(exponent / 2), b = factor(exponent - exponent / 2);
    int distance = static_cast<int>(between(-2.5 * precision, 1.5 * precision));
    return {a, b, random() % 4 == 0 ? -a * b : factor(exponent + distance)};
  }

  ElementType type;
  std::mt19937_64 random;
};

} // namespace

std::vector<Operands> inputsFor(const Function &function, ElementType type,
                                size_t count, uint64_t seed) {
  std::vector<double> edges = edgesOf(type, function.arity == 3), unused = {0};
  std::vector<Operands> inputs;
  for (double x : edges)
    for (double y : function.arity > 1 ? edges : unused)
      for (double z : function.arity > 2 ? edges : unused)
        inputs.push_back({x, y, z});
  Sampler sampler(type, seed);
  for (size_t i = 0; i < count; ++i)
    inputs.push_back(sampler.operandsFor(function));
  if (function.name == "fpowi")
    std::erase_if(inputs,
                  [](const Operands &x) { return !(std::abs(x[1]) < 0x1p31); });
  return inputs;
}

double errorInUlp(ElementType type, double result, Exact exact) {
  if (std::isnan(result) || std::isnan(exact))
    return std::isnan(result) && std::isnan(exact) ? 0 : kInfinity;
  if (std::signbit(result) != std::signbit(exact))
    return kInfinity;
  if (std::isinf(exact) || exact == 0)
    return result == exact ? 0 : kInfinity;
  // Infinity counts as the number after the largest.
  auto [precision, maxExponent] = formatOf(type);
  Exact limit = std::ldexp(1.0L, maxExponent + 1);
  exact = std::min(std::abs(exact), limit);
  int exponent = std::clamp(std::ilogb(exact), 1 - maxExponent, maxExponent);
  Exact distance = std::abs(std::min<Exact>(std::abs(result), limit) - exact);
  return static_cast<double>(std::ldexp(distance, precision - 1 - exponent));
}

} // namespace multiramp::test
