#include "passes/ExpandMath/Functions.h"

namespace multiramp::expandmath {

/// erf(x) for |x| up to 1.
static Real smallErf(Real x) { return mulAdd(x, polynomial(x * x, kErf), x); }

Real erf(Real x) {
  Real magnitude = abs(x);
  // From the bound on, the result rounds to 1.
  Real beyondOne = atMost(magnitude, x.format().pick(4.0, 6.0)) - 1.0;
  // This is erfc - 1, whose sign does not matter.
  Real large = boundedExpm1(polynomial(beyondOne, kErfTail));
  return copySign(select(magnitude < 1.0, smallErf(magnitude), large), x);
}

/// erfc(x) from 1/2 on. Times (1 + 2x) * e^(x^2) it is nearly constant, and
/// smooth in (x - 3) / (x + 3).
static Real largeErfc(Real x) {
  // From the bound on, the result rounds to 0.
  x = atMost(x, x.format().pick(10.4, 27.4));
  Real excess = polynomial((x - 3.0) / (x + 3.0), kErfc);
  Wide factor = 1.0 / twoSum(x * 2.0, 1.0);
  Wide square = twoProduct(x, x);
  Exponential gaussian = wideExp({-square.high, -square.low});

  excess = mulAdd(excess, gaussian.excess, excess) + gaussian.excess;
  Real low = mulAdd(factor.low, excess, factor.low);
  return scale(factor.high + mulAdd(factor.high, excess, low),
               gaussian.exponent);
}

Real erfc(Real x) {
  Real magnitude = abs(x);
  Real large = largeErfc(magnitude);
  return select(magnitude < 0.5, 1.0 - smallErf(x),
                select(x < 0.0, 2.0 - large, large));
}

} // namespace multiramp::expandmath
