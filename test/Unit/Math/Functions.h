// The float functions under test, with their references and their inputs.

#ifndef MULTIRAMP_TEST_UNIT_MATH_FUNCTIONS_H
#define MULTIRAMP_TEST_UNIT_MATH_FUNCTIONS_H

#include "multiramp/ElementType.h"

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace multiramp::test {

/// Up to three numbers of the type under test.
using Operands = std::array<double, 3>;

struct Function {
  std::string name;
  /// MLIR that makes `%r` from `%x`, `%y` and `%z`. `$T` stands for their type,
  /// and `$I` and `$B` for as many lanes of i32 and of i1.
  std::string body;
  int arity;
  /// The error in f32 and f64 is 0, or below this many ULP. So with a bound of
  /// 1, a result that the type can hold is exact.
  double bound;
  std::function<long double(ElementType, const Operands &)> reference;
};

const std::vector<Function> &functions();

/// Every combination of the edges of `type`, and `count` seeded others.
std::vector<Operands> inputsFor(const Function &function, ElementType type,
                                size_t count, uint64_t seed);

struct FloatFormat {
  int precision;
  int maxExponent;
};
FloatFormat formatOf(ElementType type);

/// How far `result` is from `exact`, in units of the last place of `exact`.
/// A wrong sign or a wrong NaN is infinitely far.
double errorInUlp(ElementType type, double result, long double exact);

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_MATH_FUNCTIONS_H
