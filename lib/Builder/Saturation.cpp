// Integer arithmetic and casts that stop at the limits of a type. They are made
// of minima, maxima and casts, in the forms for which LLVM selects a
// processor's saturating instructions.

#include "lib/Builder/Arithmetic.h"

using namespace multiramp;
using namespace multiramp::recording;

static uint64_t greatestOf(ScalarType type) {
  return UINT64_MAX >> (64 - widthOf(type) + isSignedInteger(type));
}

static Term castSaturating(Term x, ScalarType from, ScalarType to) {
  if (isSignedInteger(from) && !isSignedInteger(to))
    x = x.apply(Op::Max, 0);
  else if (isSignedInteger(from) && widthOf(to) < widthOf(from))
    x = x.apply(Op::Max, ~greatestOf(to));
  if (greatestOf(to) < greatestOf(from))
    x = x.apply(Op::Min, greatestOf(to));
  return x.to(to);
}

/// For signed integers of 64 bits, which have no wider type.
static Term clampOnOverflow(Op wrapping, Term x, Term y) {
  Term wrapped = x.apply(wrapping, y);
  Term signsDiffer = x.apply(Op::Xor, y);
  auto clampIf = [&](Term overflows, Term withSignOfResult) {
    return overflows.select(
        withSignOfResult.apply(Op::Shr, 63).apply(Op::Xor, INT64_MAX), wrapped);
  };
  if (wrapping == Op::Mul) {
    Term high = x.apply(Op::MulHigh, y);
    return clampIf(high.apply(Op::Ne, wrapped.apply(Op::Shr, 63)), signsDiffer);
  }
  Term grows = wrapping == Op::Sub ? signsDiffer
                                   : signsDiffer.apply(Op::Xor, UINT64_MAX);
  return clampIf(
      grows.apply(Op::And, x.apply(Op::Xor, wrapped)).apply(Op::Lt, 0), x);
}

ValueId recording::emitSaturating(Recorder &recorder, Op op, ValueId lhs,
                                  ValueId rhs) {
  ScalarType type = recorder.typeOf(lhs);
  Term x(recorder, lhs), y(recorder, rhs);
  Op wrapping = op == Op::SaturatingAdd   ? Op::Add
                : op == Op::SaturatingSub ? Op::Sub
                                          : Op::Mul;
  bool isSigned = isSignedInteger(type);
  if (!isSigned && wrapping == Op::Add)
    return x.apply(Op::Min, y.apply(Op::Xor, UINT64_MAX)).apply(Op::Add, y);
  if (!isSigned && wrapping == Op::Sub)
    return x.apply(Op::Max, y).apply(Op::Sub, y);
  if (widthOf(type) < 64) {
    ScalarType wide = integerOfWidth(2 * widthOf(type), isSigned);
    Term widened = x.to(wide);
    return castSaturating(widened.apply(wrapping, y.to(wide)), wide, type);
  }
  if (isSigned)
    return clampOnOverflow(wrapping, x, y);
  Term fits = x.apply(Op::MulHigh, y).apply(Op::Eq, 0);
  Term product = x.apply(Op::Mul, y);
  return fits.select(product, x.like(UINT64_MAX));
}

Value Builder::saturatingCast(ScalarType type, const Value &x) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_TRY(checkType(type));
    MULTIRAMP_LET(value, recorder->use(x));
    ScalarType from = recorder->typeOf(value);
    if (!holdsInteger(from) || !holdsInteger(type))
      return emitCast(*recorder, type, value);
    return ValueId(castSaturating({*recorder, value}, from, type));
  });
}
