#include "tools/bindings/c/Recording.h"

#include <array>
#include <atomic>

using namespace multiramp;
using namespace multiramp::capi;

/// In the order of `MrType`.
static constexpr std::array kScalarTypes = {
    ScalarType::Bool, ScalarType::I8,    ScalarType::I16, ScalarType::I32,
    ScalarType::I64,  ScalarType::Index, ScalarType::F16, ScalarType::BF16,
    ScalarType::F32,  ScalarType::F64,   ScalarType::U8,  ScalarType::U16,
    ScalarType::U32,  ScalarType::U64};
static_assert(kScalarTypes.size() == MR_U64 + 1);

/// Odd, and so never 0.
static uint32_t nextSerial() {
  static std::atomic<uint32_t> next = 1;
  return next.fetch_add(2);
}

Recording::Recording(const Builder &builder)
    : builder(builder), serial(nextSerial()) {}

Result<void> Recording::check() const {
  if (isOutOfMemory)
    return makeError("out of host memory");
  if (const std::optional<Error> &error = builder.getError())
    return *error;
  return {};
}

CallOperands Recording::call(const Recording &function,
                             const CallOperands &arguments) {
  isOutOfMemory |= function.isOutOfMemory;
  return builder.call(function.builder, arguments);
}

MrValue Recording::add(const Value &value) {
  values.push_back(value);
  return {makeId(values.size() - 1)};
}

MrArray Recording::add(const Array &array) {
  arrays.push_back(array);
  return {makeId(arrays.size() - 1)};
}

void Recording::add(const Values &made, MrValue *places, size_t count) {
  std::span span = take(readArray(places, count, "the place for the values"));
  for (size_t k = 0; k < span.size(); ++k)
    span[k] = add(k < made.size() ? made[k] : Value());
}

const Value *Recording::find(MrValue value) const {
  uint64_t index = indexOf(value.id);
  return index < values.size() ? &values[index] : nullptr;
}

Value Recording::read(MrValue value) {
  if (const Value *found = find(value))
    return *found;
  builder.fail("a value is none, or belongs to another builder");
  return {};
}

Values Recording::read(const MrValue *list, size_t count) {
  Values all;
  for (MrValue value : take(readArray(list, count, "a list of values")))
    all.push_back(read(value));
  return all;
}

Array Recording::read(MrArray array) {
  if (uint64_t index = indexOf(array.id); index < arrays.size())
    return arrays[index];
  builder.fail("an array is none, or belongs to another builder");
  return builder.scratch(ScalarType::Bool, {});
}

Range Recording::read(const MrRange &range) {
  Range counters(read(range.end));
  if (range.begin.id != 0)
    counters.begin = read(range.begin);
  if (range.step.id != 0)
    counters.step = read(range.step);
  return counters;
}

ScalarType Recording::readType(MrType type) {
  take(capi::readType(type));
  return findType(type) ? kScalarTypes[type] : ScalarType::Bool;
}

MrType capi::exportType(std::optional<ScalarType> type) {
  if (!type)
    return -1;
  return std::ranges::find(kScalarTypes, *type) - kScalarTypes.begin();
}
