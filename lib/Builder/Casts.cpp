#include "lib/Builder/Arithmetic.h"

using namespace multiramp;
using namespace multiramp::recording;

static ValueId convert(Recorder &recorder, std::string_view op, ScalarType to,
                       ValueId value) {
  return recorder.emitPure(
      to, {fmt::format("arith.{} $ : {} to {}", op,
                       spell(recorder.typeOf(value)), spell(to)),
           {value}});
}

static ValueId castInteger(Recorder &recorder, ScalarType to, ValueId value) {
  ScalarType from = recorder.typeOf(value);
  if (std::optional<int64_t> number = recorder.getInteger(value))
    return recorder.constant(to, *number);
  bool isSigned = isSignedInteger(from);
  if (from == ScalarType::Index || to == ScalarType::Index)
    return convert(recorder, isSigned ? "index_cast" : "index_castui", to,
                   value);
  if (widthOf(to) == widthOf(from))
    return recorder.emitPure(to, {std::string(sameValue), {value}});
  if (widthOf(to) < widthOf(from))
    return convert(recorder, "trunci", to, value);
  return convert(recorder, isSigned ? "extsi" : "extui", to, value);
}

ValueId recording::emitCast(Recorder &recorder, ScalarType type,
                            ValueId value) {
  ScalarType from = recorder.typeOf(value);
  auto through = [&](ScalarType middle) {
    return emitCast(recorder, type, emitCast(recorder, middle, value));
  };
  if (from == type)
    return value;
  if (type == ScalarType::Bool)
    return *emitOp(recorder, Op::Ne, {value, recorder.constant(from, 0)});
  if (!holdsFloat(from) && !holdsFloat(type))
    return castInteger(recorder, type, value);
  if (from == ScalarType::Index || type == ScalarType::Index)
    return through(ScalarType::I64);
  if (!holdsFloat(from))
    return convert(recorder, isSignedInteger(from) ? "sitofp" : "uitofp", type,
                   value);
  if (!holdsFloat(type))
    return convert(recorder, isSignedInteger(type) ? "fptosi" : "fptoui", type,
                   value);
  if (widthOf(type) == widthOf(from))
    return through(ScalarType::F32);
  return convert(recorder, widthOf(type) < widthOf(from) ? "truncf" : "extf",
                 type, value);
}

Value Builder::cast(ScalarType type, const Value &x) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_TRY(checkType(type));
    MULTIRAMP_LET(value, recorder->use(x));
    return emitCast(*recorder, type, value);
  });
}

ValueId recording::emitBitcast(Recorder &recorder, ScalarType type,
                               ValueId value) {
  ScalarType from = recorder.typeOf(value);
  if (from == type || (!holdsFloat(from) && !holdsFloat(type)))
    return emitCast(recorder, type, value);
  // The op takes no index.
  auto sized = [](ScalarType one) {
    return one == ScalarType::Index ? ScalarType::I64 : one;
  };
  value = emitCast(recorder, sized(from), value);
  return emitCast(recorder, type,
                  convert(recorder, "bitcast", sized(type), value));
}

Value Builder::bitcast(ScalarType type, const Value &x) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_TRY(checkType(type));
    MULTIRAMP_LET(value, recorder->use(x));
    ScalarType from = recorder->typeOf(value);
    if (widthOf(from) != widthOf(type))
      return makeError("a bitcast needs types of one size, not {} and {}",
                       nameOf(from), nameOf(type));
    return emitBitcast(*recorder, type, value);
  });
}
