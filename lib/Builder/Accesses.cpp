#include "lib/Builder/Accesses.h"

#include "lib/Builder/Arithmetic.h"
#include "lib/Builder/ComputedViews.h"
#include "lib/Builder/OpTable.h"
#include "lib/Builder/Variables.h"

using namespace multiramp;
using namespace multiramp::recording;

namespace {
/// An element that has been checked for use.
struct Place {
  ArrayId id;
  const ArrayInfo *array;
  std::vector<ValueId> subscripts;

  bool isVariable() const { return array->kind == ArrayKind::Variable; }
  /// As in "%m0[$, $]".
  std::string spell() const {
    return fmt::format("{}[{}]", spellArray(id),
                       fmt::join(std::vector(subscripts.size(), '$'), ", "));
  }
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
  Place place{id, &recorder.program.arrays[id]};
  if (subscripts.size() != place.array->sizes.size())
    return makeError("{} has rank {}, but is given {} subscript{}",
                     place.array->description, place.array->sizes.size(),
                     subscripts.size(), subscripts.size() == 1 ? "" : "s");
  for (const Value &subscript : subscripts) {
    MULTIRAMP_LET(index, recorder.useAsIndex(subscript, "a subscript"));
    place.subscripts.push_back(index);
  }
  return place;
}

Result<void> recording::checkWritable(const Recorder &recorder, ArrayId array) {
  const ArrayInfo &owner = recorder.getOwner(array);
  if (owner.kind == ArrayKind::Input)
    return makeError("{} is written; declare it as an output",
                     owner.description);
  if (owner.kind == ArrayKind::Table)
    return makeError("a table is written; copy it to a scratch array");
  if (owner.kind != ArrayKind::Variable && recorder.isInCombiner(owner.scope))
    return makeError("a combiner writes {}", owner.description);
  return {};
}

/// Checks that `value` can be written to `place`.
static Result<ValueId> useStored(Recorder &recorder, const Place &place,
                                 const Value &value) {
  MULTIRAMP_TRY(checkWritable(recorder, place.id));
  return recorder.useAs(value, place.array->type,
                        "the value for " + place.array->description);
}

Result<ValueId> recording::emitLoad(Recorder &recorder, ArrayId array,
                                    const std::vector<ValueId> &subscripts) {
  Place place = {array, &recorder.program.arrays[array], subscripts};
  if (place.array->isComputed())
    return loadComputed(recorder, array, subscripts);
  // `A(i) = x` loads too, before it knows that it is a store.
  return recorder.emit(
      place.array->type,
      {.text = fmt::format("memref.load {} : {}", place.spell(),
                           place.array->memrefType),
       .operands = subscripts,
       .isRemovable = true});
}

Result<void> recording::emitStore(Recorder &recorder, ArrayId array,
                                  const std::vector<ValueId> &subscripts,
                                  ValueId value) {
  Place place = {array, &recorder.program.arrays[array], subscripts};
  if (place.array->isComputed())
    return storeComputed(recorder, array, subscripts, value);
  recorder.emit({fmt::format("memref.store $, {} : {}", place.spell(),
                             place.array->memrefType),
                 place.after(value)});
  return {};
}

Value Builder::load(const Array &array, const Values &subscripts) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_LET(place, usePlace(*recorder, array, subscripts));
    return place.isVariable() ? readVariable(*recorder, place.id)
                              : emitLoad(*recorder, place.id, place.subscripts);
  });
}

void Builder::store(const Array &array, const Values &subscripts,
                    const Value &value) {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_LET(place, usePlace(*recorder, array, subscripts));
    MULTIRAMP_LET(stored, useStored(*recorder, place, value));
    return place.isVariable()
               ? assignVariable(*recorder, place.id, stored)
               : emitStore(*recorder, place.id, place.subscripts, stored);
  });
}

static Result<Place> useAtomicPlace(Recorder &recorder, const Array &array,
                                    const Values &subscripts) {
  MULTIRAMP_LET(place, usePlace(recorder, array, subscripts));
  if (place.isVariable())
    return makeError("an atomic needs an array, not a variable");
  if (place.array->isComputed())
    return makeError(
        "an atomic needs the type that its array was declared with, "
        "not a reinterpreted one");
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
                     place.spell(), spell(type), place.array->memrefType),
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
                                       place.spell(), place.array->memrefType),
                           operands});
  });
}
