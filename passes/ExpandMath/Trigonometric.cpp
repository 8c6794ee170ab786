#include "passes/ExpandMath/Functions.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <numbers>

using namespace mlir;

namespace multiramp::expandmath {
namespace {

/// The angle quadrant * pi/2 + rest, with a rest within pi/4 of 0. Only the two
/// low bits of the quadrant count.
struct Angle {
  Bits quadrant;
  Wide rest;
};

} // namespace

/// Cody and Waite's reduction: subtracts pi/2 in terms so short that their
/// multiples are exact.
static Angle reduceModerate(Real x) {
  ArrayRef<double> terms = x.format()[kHalfPiTerms];
  Whole n = nearestWhole(x, 2 / std::numbers::pi);
  Real exact = mulAdd(n.real, -terms[1], mulAdd(n.real, -terms[0], x));
  Wide rest = orderedTwoSum(exact, n.real * -terms[2]);
  return {n.bits,
          orderedTwoSum(rest.high, mulAdd(n.real, -terms[3], rest.low))};
}

/// A word of zeros and then the bits of 2/pi, as far as the format needs them.
static SmallVector<Bits> twoOverPi(const FloatLayout &format) {
  SmallVector<Bits> words{0};
  if (format.width == 32)
    llvm::append_range(words, ArrayRef(kTwoOverPiWords).take_front(7));
  else
    for (size_t i = 0; i < std::size(kTwoOverPiWords); i += 2)
      words.push_back(static_cast<int64_t>(uint64_t{kTwoOverPiWords[i]} << 32 |
                                           kTwoOverPiWords[i + 1]));
  return words;
}

/// The three words that start at bit `position` of `words`. A barrel shifter
/// does it for each lane with no table in memory.
static std::array<Bits, 3> window(SmallVector<Bits> words, Bits position) {
  int width = position.format().width;
  for (size_t step = llvm::bit_floor(words.size() - 4); step > 0; step /= 2) {
    Predicate moves = hasBits(position, step * width);
    for (size_t i = 0; i < step + 3 && i + step < words.size(); ++i)
      words[i] = selectBits(moves, words[i + step], words[i]);
  }
  Bits left = position & (width - 1);
  Bits right = (width - 1) - left;
  auto word = [&](int i) {
    return words[i] << left | words[i + 1] >> 1 >> right;
  };
  return {word(0), word(1), word(2)};
}

/// The signed two-word fraction `top`:`bottom`, which is in [-1/2, 1/2).
static Wide fractionToWide(Bits top, Bits bottom) {
  int half = top.format().width / 2;
  int64_t lowHalf = (int64_t{1} << half) - 1;
  auto digit = [&](Bits bits, int place) {
    return toReal(bits) * std::ldexp(1.0, -place * half);
  };
  Wide upper =
      twoSum(digit(shiftRightSigned(top, half), 1), digit(top & lowHalf, 2));
  Wide sum = twoSum(upper.high, digit(bottom >> half, 3));
  return orderedTwoSum(sum.high,
                       upper.low + sum.low + digit(bottom & lowHalf, 4));
}

/// Payne and Hanek's reduction: multiplies the significand by just those bits
/// of 2/pi that give neither whole turns nor less than the precision needs.
static Angle reduceHuge(Real x) {
  const FloatLayout &format = x.format();
  int width = format.width;
  int64_t unit = int64_t{1} << format.fractionBits();
  Bits bits = bitsOf(x);
  Bits significand = (bits & (unit - 1)) | unit;
  Bits position = (bits >> format.fractionBits()) +
                  (width - 2 - format.bias - format.fractionBits());
  std::array<Bits, 3> factor = window(twoOverPi(format), position);

  // The product in quadrants, with two bits before the point.
  auto [middle, carried] = multiplyExtended(significand, factor[1]);
  Bits low = middle + multiplyExtended(significand, factor[2]).second;
  Bits high = significand * factor[0] + carried +
              selectBits(lessUnsigned(low, middle), 1, 0);

  Bits quadrant = (high + (int64_t{1} << (width - 3))) >> (width - 2);
  Wide rest = fractionToWide(high << 2 | low >> (width - 2), low << 2) *
              wideConstant(format, kHalfPi);
  rest = orderedTwoSum(rest.high, rest.low);
  return {quadrant, {select(x < kInfinity, rest.high, kNaN), rest.low}};
}

/// Reduces |x|. The long way is taken only when some lane needs it.
static Angle reduce(Real x) {
  Expansion &context = *x.context();
  Real magnitude = abs(x);
  Angle moderate = reduceModerate(magnitude);
  Predicate isHuge = magnitude > x.format().pick(6000.0, 0x1p20);

  auto yield = [&](const Angle &angle) {
    context.create<scf::YieldOp>(ValueRange{angle.quadrant.in(context),
                                            angle.rest.high.in(context),
                                            angle.rest.low.in(context)});
  };
  auto branch = context.create<scf::IfOp>(
      TypeRange{context.bitsType, context.realType, context.realType},
      anyLane(context.builder, isHuge.value), /*withElseRegion=*/true);
  context.builder.setInsertionPointToEnd(branch.thenBlock());
  Angle huge = reduceHuge(magnitude);
  yield({selectBits(isHuge, huge.quadrant, moderate.quadrant),
         {select(isHuge, huge.rest.high, moderate.rest.high),
          select(isHuge, huge.rest.low, moderate.rest.low)}});
  context.builder.setInsertionPointToEnd(branch.elseBlock());
  yield(moderate);
  context.builder.setInsertionPointAfter(branch);
  return {{context, branch.getResult(0)},
          {{context, branch.getResult(1)}, {context, branch.getResult(2)}}};
}

std::pair<Real, Real> sinCos(Real x) {
  Angle angle = reduce(x);
  Real r = angle.rest.high;
  Real square = r * r;
  Real sine = oddSeries(r, square, kSin);
  Real cosine = mulAdd(square, polynomial(square, kCos), 1.0);

  Predicate isOdd = hasBits(angle.quadrant, 1);
  int toSign = x.format().width - 2;
  return {
      flipSign(select(isOdd, cosine, sine),
               (angle.quadrant << toSign) ^ bitsOf(x)),
      flipSign(select(isOdd, sine, cosine), (angle.quadrant + 1) << toSign)};
}

Real sin(Real x) { return sinCos(x).first; }
Real cos(Real x) { return sinCos(x).second; }

Real tan(Real x) {
  Angle angle = reduce(x);
  auto [r, low] = angle.rest;
  Real square = r * r;
  Real sine = r + mulAdd(r * square, polynomial(square, kSin), low);
  Real cosine = 1.0 + mulAdd(square, polynomial(square, kCos), -(r * low));
  Predicate isOdd = hasBits(angle.quadrant, 1);
  return flipSign(select(isOdd, -cosine, sine) / select(isOdd, sine, cosine),
                  bitsOf(x));
}

/// quarters * pi/2 + angle, for 0, 1 or 2 quarters.
static Real addQuarterTurns(Real quarters, Real angle) {
  Wide halfPi = wideConstant(angle.format(), kHalfPi);
  return mulAdd(quarters, halfPi.high, mulAdd(quarters, halfPi.low, angle));
}

/// asin|x| up to 1/2, and acos|x| where `isSteep` says that |x| is more.
static Real arcSeries(Real x, Predicate isSteep) {
  Real magnitude = abs(x);
  Real square = select(isSteep, mulAdd(magnitude, -0.5, 0.5), x * x);
  Real angle =
      oddSeries(select(isSteep, sqrt(square), magnitude), square, kAsin);
  return select(isSteep, angle * 2.0, angle);
}

Real asin(Real x) {
  Predicate isSteep = abs(x) > 0.5;
  Real angle = arcSeries(x, isSteep);
  return copySign(select(isSteep, addQuarterTurns(1.0, -angle), angle), x);
}

Real acos(Real x) {
  Predicate isSteep = abs(x) > 0.5;
  Real angle = copySign(arcSeries(x, isSteep), x);
  Real quarters = select(isSteep, select(x < 0.0, 2.0, 0.0), 1.0);
  return addQuarterTurns(quarters, select(isSteep, angle, -angle));
}

Real atan(Real x) {
  Real magnitude = abs(x);
  Predicate isSteep = magnitude > 1.0;
  Real slope = select(isSteep, 1.0 / magnitude, magnitude);
  Real angle = oddSeries(slope, slope * slope, kAtan);
  return copySign(select(isSteep, addQuarterTurns(1.0, -angle), angle), x);
}

Real atan2(Real y, Real x) {
  Real rise = abs(y), run = abs(x);
  Predicate isSteep = rise > run;
  Real slope = select(isSteep, run, rise) / select(isSteep, rise, run);
  // Two zeros or two infinities have no quotient.
  slope = select(equal(rise, run), select(rise > 0.0, 1.0, 0.0), slope);
  Real angle = oddSeries(slope, slope * slope, kAtan);

  Predicate isLeft = lessSigned(bitsOf(x), 0);
  Real quarters = select(isSteep, 1.0, select(isLeft, 2.0, 0.0));
  angle = select(isSteep ^ isLeft, -angle, angle);
  return copySign(addQuarterTurns(quarters, angle), y);
}

} // namespace multiramp::expandmath
