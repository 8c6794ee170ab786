// Values, arrays and variables, whose operators find their builder by
// themselves.

#include "lib/Builder/Recorder.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::recording;

static Error makeForeignError(std::string_view what) {
  return makeError("{} from another builder is used", what);
}

Value Handles::withoutBuilder(std::span<const Value> operands) {
  Value value;
  if (!std::ranges::count(operands, Value::Kind::Empty, &Value::kind))
    value.kind = Value::Kind::OfLiterals;
  return value;
}

Result<ValueId> Handles::idOf(const Value &value, const Recorder &recorder) {
  if (value.kind == Value::Kind::Empty)
    return makeError(
        "a value is used that is empty, as a default-constructed one is");
  if (value.kind == Value::Kind::OfLiterals)
    return makeError("a value is used that was computed from literals alone; "
                     "make one of them with Builder::constant");
  // The builder of a failed value has an error, and so asks no more.
  if (value.recorder.get() != &recorder)
    return makeForeignError("a value");
  return static_cast<ValueId>(value.bits);
}

Result<ArrayId> Handles::idOf(const Array &array, const Recorder &recorder) {
  if (array.recorder.get() != &recorder)
    return makeForeignError("an array or a variable");
  return array.id;
}

Value Handles::makeValue(Recorder &recorder, std::optional<ValueId> id) {
  if (!id)
    return {recorder.shared_from_this(), Value::Kind::Failed, {}, 0};
  return {recorder.shared_from_this(), Value::Kind::Recorded,
          recorder.typeOf(*id), *id};
}

Array Handles::makeArray(Recorder &recorder, std::optional<ArrayId> id) {
  Array array;
  array.recorder = recorder.shared_from_this();
  if (id) {
    const ArrayInfo &info = recorder.program.arrays[*id];
    array.id = *id;
    array.type = info.type;
    array.rank = static_cast<int>(info.sizes.size());
    array.lineage =
        Lineage({.recorder = &recorder, .bits = *id, .isArray = true});
  }
  return array;
}

/// The builder of `owner`. If an operand has another, there is no telling which
/// was meant, so both fail: else one would silently lack a statement.
template <typename Owner>
static Builder findBuilder(const Owner &owner,
                           std::span<const Value> operands = {}) {
  const std::shared_ptr<Recorder> &recorder = Handles::recorderOf(owner);
  for (const Value &operand : operands)
    if (const auto &other = Handles::recorderOf(operand);
        other && other != recorder)
      for (Recorder *one : {recorder.get(), other.get()})
        one->fail(makeForeignError("a value or an array").message);
  return Handles::builderOf(recorder);
}

template <typename Call>
static Value inBuilderOf(std::span<const Value> operands, Call call) {
  for (const Value &operand : operands)
    if (Handles::recorderOf(operand))
      return call(findBuilder(operand, operands));
  return Handles::withoutBuilder(operands);
}

Value builder::apply(Op op, const Values &operands) {
  return inBuilderOf(operands,
                     [&](Builder b) { return b.apply(op, operands); });
}

Value builder::cast(ScalarType type, const Value &x) {
  return inBuilderOf({&x, 1}, [&](Builder b) { return b.cast(type, x); });
}

Value builder::saturatingCast(ScalarType type, const Value &x) {
  return inBuilderOf({&x, 1},
                     [&](Builder b) { return b.saturatingCast(type, x); });
}

Value builder::bitcast(ScalarType type, const Value &x) {
  return inBuilderOf({&x, 1}, [&](Builder b) { return b.bitcast(type, x); });
}

Value Array::dim(int dimension) const {
  return findBuilder(*this).dim(*this, dimension);
}

Array Array::slice(int dimension, const Range &range) const {
  return findBuilder(*this, Values{range.begin, range.end, range.step})
      .slice(*this, dimension, range);
}

Array Array::pick(int dimension, const Value &subscript) const {
  return findBuilder(*this, {&subscript, 1}).pick(*this, dimension, subscript);
}

Array Array::reshape(const Values &sizes) const {
  return findBuilder(*this, sizes).reshape(*this, sizes);
}

Array Array::transpose(const std::vector<int> &order) const {
  return findBuilder(*this).transpose(*this, order);
}

Array Array::reinterpret(ScalarType elementType) const {
  return findBuilder(*this).reinterpret(*this, elementType);
}

Element Array::operator()(const Values &subscripts) const {
  return {findBuilder(*this, subscripts).load(*this, subscripts), *this,
          subscripts};
}

void Element::operator=(const Value &value) && {
  findBuilder(array, {&value, 1}).store(array, subscripts, value);
}

void Variable::operator=(const Value &value) const {
  findBuilder<Array>(*this, {&value, 1}).store(*this, {}, value);
}

void Variable::update(Op op, const Value &value) const {
  findBuilder<Array>(*this, {&value, 1}).reduce(*this, op, value);
}
