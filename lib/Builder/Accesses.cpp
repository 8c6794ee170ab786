// Loads, stores and atomics.

#include "lib/Builder/Arithmetic.h"
#include "lib/Builder/OpTable.h"
#include "lib/Builder/Variables.h"

using namespace multiramp;
using namespace multiramp::recording;

namespace {
/// An element that has been checked for use.
struct Place {
  ArrayId id;
  const ArrayInfo *array;
  /// As in "%m0[$, $]".
  std::string text;
  std::vector<ValueId> subscripts;

  bool isVariable() const { return array->kind == ArrayKind::Variable; }
  std::vector<ValueId> after(ValueId first) const {
    std::vector<ValueId> operands = subscripts;
    operands.insert(operands.begin(), first);
    return operands;
  }
};
} // namespace

static Result<Place> usePlace(Recorder &recorder, const Array &array,
                              const Values &subscripts) {
  MULTIRAMP_LET(id, recorder.use(array));
  Place place{id, &recorder.program.arrays[id], spellArray(id) + "["};
  if (subscripts.size() != place.array->sizes.size())
    return makeError("{} has rank {}, but is given {} subscript{}",
                     place.array->description, place.array->sizes.size(),
                     subscripts.size(), subscripts.size() == 1 ? "" : "s");
  for (const Value &subscript : subscripts) {
    MULTIRAMP_LET(index, recorder.useAsIndex(subscript, "a subscript"));
    place.text += place.subscripts.empty() ? "$" : ", $";
    place.subscripts.push_back(index);
  }
  place.text += "]";
  return place;
}

/// Checks that `value` can be written to `place`.
static Result<ValueId> useStored(Recorder &recorder, const Place &place,
                                 const Value &value) {
  const ArrayInfo &array = *place.array;
  if (array.kind == ArrayKind::Input)
    return makeError("{} is written; declare it as an output",
                     array.description);
  if (!place.isVariable() && recorder.isInCombiner(array.scope))
    return makeError("a combiner writes {}", array.description);
  return recorder.useAs(value, array.type,
                        "the value for " + array.description);
}

Value Builder::load(const Array &array, const Values &subscripts) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_LET(place, usePlace(*recorder, array, subscripts));
    if (place.isVariable())
      return readVariable(*recorder, place.id);
    // `A(i) = x` loads too, before it knows that it is a store.
    return recorder->emit(
        place.array->type,
        {.text = fmt::format("memref.load {} : {}", place.text,
                             place.array->memrefType),
         .operands = place.subscripts,
         .isRemovable = true});
  });
}

void Builder::store(const Array &array, const Values &subscripts,
                    const Value &value) {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_LET(place, usePlace(*recorder, array, subscripts));
    MULTIRAMP_LET(stored, useStored(*recorder, place, value));
    if (place.isVariable())
      return assignVariable(*recorder, place.id, stored);
    recorder->emit({fmt::format("memref.store $, {} : {}", place.text,
                                place.array->memrefType),
                    place.after(stored)});
    return {};
  });
}

static Result<Place> useAtomicPlace(Recorder &recorder, const Array &array,
                                    const Values &subscripts) {
  MULTIRAMP_LET(place, usePlace(recorder, array, subscripts));
  if (place.isVariable())
    return makeError("an atomic needs an array, not a variable");
  if (place.array->type == ScalarType::Index)
    return makeError("an atomic does not apply to index; use an array of i64");
  return place;
}

Value Builder::atomic(const Array &array, const Values &subscripts, Op op,
                      const Value &value) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_LET(info, findOp(op));
    MULTIRAMP_LET(place, useAtomicPlace(*recorder, array, subscripts));
    ScalarType type = place.array->type;
    std::string_view kind = info->atomicKinds.forType(type);
    if (kind.empty())
      return makeError("there is no atomic {} of {}", info->name, nameOf(type));
    MULTIRAMP_LET(operand, useStored(*recorder, place, value));
    if (op == Op::Sub)
      operand = *emitOp(*recorder, Op::Neg, {operand});
    return recorder->emit(
        type,
        {fmt::format("memref.atomic_rmw {0} $, {1} : ({2}, {3}) -> {2}", kind,
                     place.text, spell(type), place.array->memrefType),
         place.after(operand)});
  });
}

Value Builder::compareAndSwap(const Array &array, const Values &subscripts,
                              const Value &expected, const Value &desired) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_LET(place, useAtomicPlace(*recorder, array, subscripts));
    ScalarType type = place.array->type;
    if (widthOf(type) < 32)
      return makeError("compareAndSwap needs 32 or 64 bits, not {}",
                       nameOf(type));
    std::vector<ValueId> operands = place.subscripts;
    for (const Value *value : {&expected, &desired}) {
      MULTIRAMP_LET(operand, useStored(*recorder, place, *value));
      operands.push_back(operand);
    }
    return recorder->emit(type,
                          {fmt::format("mr.compare_and_swap {}, $, $ : {}",
                                       place.text, place.array->memrefType),
                           operands});
  });
}
