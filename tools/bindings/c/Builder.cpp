#include "tools/bindings/c/Recording.h"

using namespace multiramp;
using namespace multiramp::capi;

static_assert(MR_OP_SATURATING_MUL == static_cast<int>(Op::SaturatingMul));
static_assert(MR_FLOAT_FAST == static_cast<int>(FloatMode::Fast));
static_assert(MR_QUERY_SUBGROUP_ITEMS ==
              static_cast<int>(Query::SubgroupItems));
static_assert(MR_BARRIER_SUBGROUP == static_cast<int>(Barrier::Subgroup));
static_assert(MR_SHUFFLE_DOWN == static_cast<int>(Shuffle::Down));

/// Runs `body` on the builder, if there is one. No exception gets past this.
template <typename Body>
static auto record(MrBuilder *builder, Body body) noexcept {
  using Made = std::invoke_result_t<Body, Recording &>;
  if (!builder)
    return Made();
  try {
    return body(unwrap(builder));
  } catch (const std::exception &) {
    unwrap(builder).runOutOfMemory();
    return Made();
  }
}

static Result<FloatMode> readMode(MrFloatMode mode) {
  return readEnum(mode, FloatMode::Fast, "a float mode");
}

static Op readOp(Recording &b, MrOp op) {
  return b.take(readEnum(op, Op::SaturatingMul, "an operation"));
}

const char *mrOpGetName(MrOp op) {
  if (op < 0 || op > MR_OP_SATURATING_MUL)
    return "";
  // Each name is a whole literal, and so ends in a zero.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  return nameOf(static_cast<Op>(op)).data();
}

MrError *mrBuilderCreate(const char *name, MrFloatMode mode,
                         MrBuilder **builder) {
  return create(builder, [&]() -> Made<MrBuilder> {
    MULTIRAMP_REQUIRE(name);
    MULTIRAMP_LET(floats, readMode(mode));
    return Recording(Builder(name, floats));
  });
}

MrError *mrBuilderCreateHandScheduled(const char *name, MrFloatMode mode,
                                      const MrSize3 *groupSize,
                                      MrBuilder **builder) {
  return create(builder, [&]() -> Made<MrBuilder> {
    MULTIRAMP_REQUIRE(name);
    MULTIRAMP_LET(floats, readMode(mode));
    return Recording(Builder::handScheduled(
        name, floats,
        groupSize ? std::optional(readSize(*groupSize)) : std::nullopt));
  });
}

MrError *mrBuilderCreateFunction(const char *name, MrFloatMode mode,
                                 MrBuilder **builder) {
  return create(builder, [&]() -> Made<MrBuilder> {
    MULTIRAMP_REQUIRE(name);
    MULTIRAMP_LET(floats, readMode(mode));
    return Recording(Builder::function(name, floats));
  });
}

MrError *mrBuilderFinish(MrBuilder *builder, MrSource **source) {
  return create(source, [&]() -> Made<MrSource> {
    MULTIRAMP_REQUIRE(builder);
    MULTIRAMP_TRY(unwrap(builder).check());
    Source made = unwrap(builder)->finish();
    if (made.error)
      return *made.error;
    return made;
  });
}

void mrBuilderDestroy(MrBuilder *builder) { destroy(builder); }

void mrBuilderSetLocation(MrBuilder *builder, MrLocation location) {
  record(builder, [&](Recording &b) {
    b->setLocation(
        {location.file ? location.file : "", location.line, location.column});
  });
}

void mrBuilderSetFloatMode(MrBuilder *builder, MrFloatMode mode) {
  record(builder,
         [&](Recording &b) { b->setFloatMode(b.take(readMode(mode))); });
}

void mrBuilderFail(MrBuilder *builder, const char *message) {
  record(builder, [&](Recording &b) {
    b->fail(message ? message : "'message' is null");
  });
}

MrError *mrBuilderCheck(const MrBuilder *builder) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(builder);
    return unwrap(builder).check();
  });
}

MrArray mrBuilderArrayParameter(MrBuilder *builder,
                                const MrParameter *parameter) {
  return record(builder, [&](Recording &b) {
    if (!parameter)
      b->fail("'parameter' is null");
    MrParameter given = b.take(readStruct(parameter));
    auto [type, rank, sizes, strides] = given.layout;
    Extents extents(static_cast<int>(rank));
    if (sizes)
      extents.sizes.assign(sizes, sizes + rank);
    ArrayOptions options = {.name = given.name ? given.name : "",
                            .noalias = given.noalias};
    if (strides) {
      options.order = Order::Strided;
      options.strides.assign(strides, strides + rank);
    }
    Access access =
        b.take(readEnum(given.access, Access::ReadWrite, "a kind of access"));
    return b.add(b->parameter(b.readType(type), extents, access, options));
  });
}

MrValue mrBuilderScalarParameter(MrBuilder *builder, MrType type,
                                 const char *name) {
  return record(builder, [&](Recording &b) {
    return b.add(b->scalar(b.readType(type), name ? name : ""));
  });
}

void mrBuilderResult(MrBuilder *builder, MrValue value) {
  record(builder, [&](Recording &b) { b->result(b.read(value)); });
}

void mrBuilderArrayResult(MrBuilder *builder, MrArray array) {
  record(builder, [&](Recording &b) { b->result(b.read(array)); });
}

void mrBuilderCall(MrBuilder *builder, MrBuilder *function,
                   const MrCallOperand *arguments, size_t argumentCount,
                   MrCallOperand *results, size_t resultCount) {
  record(builder, [&](Recording &b) {
    std::span places = b.take(readArray(results, resultCount, "results"));
    CallOperands given;
    for (auto [value, array] :
         b.take(readArray(arguments, argumentCount, "arguments")))
      given.push_back(array.id != 0 ? CallOperand(b.read(array))
                                    : CallOperand(b.read(value)));
    std::ranges::fill(places, MrCallOperand());
    if (!function)
      return b->fail("'function' is null");

    CallOperands made = b.call(unwrap(function), given);
    if (made.size() != resultCount)
      return b->fail(fmt::format(
          "the function has {} result{}, but there are places for {}",
          made.size(), made.size() == 1 ? "" : "s", resultCount));
    for (size_t k = 0; k < places.size(); ++k) {
      if (made[k].isArray())
        places[k].array = b.add(made[k].getArray());
      else
        places[k].value = b.add(made[k].getValue());
    }
  });
}

MrValue mrBuilderInt(MrBuilder *builder, int64_t number) {
  return record(builder, [&](Recording &b) { return b.add(Value(number)); });
}

MrValue mrBuilderUnsigned(MrBuilder *builder, uint64_t number) {
  return record(builder, [&](Recording &b) { return b.add(Value(number)); });
}

MrValue mrBuilderFloat(MrBuilder *builder, double number) {
  return record(builder, [&](Recording &b) { return b.add(Value(number)); });
}

MrValue mrBuilderConstant(MrBuilder *builder, MrType type, MrValue literal) {
  return record(builder, [&](Recording &b) {
    ScalarType element = b.readType(type);
    return b.add(b->constant(element, b.read(literal)));
  });
}

MrValue mrBuilderApply(MrBuilder *builder, MrOp op, const MrValue *operands,
                       size_t count) {
  return record(builder, [&](Recording &b) {
    Op kind = readOp(b, op);
    return b.add(b->apply(kind, b.read(operands, count)));
  });
}

MrValue mrBuilderUnary(MrBuilder *builder, MrOp op, MrValue x) {
  return mrBuilderApply(builder, op, &x, 1);
}

MrValue mrBuilderBinary(MrBuilder *builder, MrOp op, MrValue x, MrValue y) {
  const MrValue operands[] = {x, y};
  return mrBuilderApply(builder, op, operands, 2);
}

MrValue mrBuilderCast(MrBuilder *builder, MrType type, MrValue x) {
  return record(builder, [&](Recording &b) {
    ScalarType element = b.readType(type);
    return b.add(b->cast(element, b.read(x)));
  });
}

MrValue mrBuilderSaturatingCast(MrBuilder *builder, MrType type, MrValue x) {
  return record(builder, [&](Recording &b) {
    ScalarType element = b.readType(type);
    return b.add(b->saturatingCast(element, b.read(x)));
  });
}

MrValue mrBuilderBitcast(MrBuilder *builder, MrType type, MrValue x) {
  return record(builder, [&](Recording &b) {
    ScalarType element = b.readType(type);
    return b.add(b->bitcast(element, b.read(x)));
  });
}

MrType mrBuilderGetType(const MrBuilder *builder, MrValue value) {
  const Value *found = builder ? unwrap(builder).find(value) : nullptr;
  return exportType(found ? found->getType() : std::nullopt);
}

MrArray mrBuilderScratch(MrBuilder *builder, MrType type, const MrValue *sizes,
                         size_t rank) {
  return record(builder, [&](Recording &b) {
    ScalarType element = b.readType(type);
    return b.add(b->scratch(element, b.read(sizes, rank)));
  });
}

MrArray mrBuilderVariable(MrBuilder *builder, MrValue initial) {
  return record(builder, [&](Recording &b) {
    return b.add(Array(b->variable(b.read(initial))));
  });
}

MrArray mrBuilderTable(MrBuilder *builder, MrType type, const int64_t *sizes,
                       size_t rank, const void *elements, size_t size) {
  return record(builder, [&](Recording &b) {
    ScalarType element = b.readType(type);
    std::span shape = b.take(readArray(sizes, rank, "sizes"));
    std::span bytes = b.take(
        readArray(static_cast<const std::byte *>(elements), size, "elements"));
    return b.add(b->table(element, {shape.begin(), shape.end()}, bytes));
  });
}

MrValue mrBuilderDim(MrBuilder *builder, MrArray array, int32_t dimension) {
  return record(builder, [&](Recording &b) {
    return b.add(b->dim(b.read(array), dimension));
  });
}

MrValue mrBuilderLoad(MrBuilder *builder, MrArray array,
                      const MrValue *subscripts, size_t count) {
  return record(builder, [&](Recording &b) {
    Array source = b.read(array);
    return b.add(b->load(source, b.read(subscripts, count)));
  });
}

void mrBuilderStore(MrBuilder *builder, MrArray array,
                    const MrValue *subscripts, size_t count, MrValue value) {
  record(builder, [&](Recording &b) {
    Array target = b.read(array);
    Values at = b.read(subscripts, count);
    b->store(target, at, b.read(value));
  });
}

MrValue mrBuilderAtomic(MrBuilder *builder, MrArray array,
                        const MrValue *subscripts, size_t count, MrOp op,
                        MrValue value) {
  return record(builder, [&](Recording &b) {
    Array target = b.read(array);
    Values at = b.read(subscripts, count);
    Op kind = readOp(b, op);
    return b.add(b->atomic(target, at, kind, b.read(value)));
  });
}

MrValue mrBuilderCompareAndSwap(MrBuilder *builder, MrArray array,
                                const MrValue *subscripts, size_t count,
                                MrValue expected, MrValue desired) {
  return record(builder, [&](Recording &b) {
    Array target = b.read(array);
    Values at = b.read(subscripts, count);
    Value old = b.read(expected);
    return b.add(b->compareAndSwap(target, at, old, b.read(desired)));
  });
}

MrArray mrBuilderSlice(MrBuilder *builder, MrArray array, int32_t dimension,
                       MrRange range) {
  return record(builder, [&](Recording &b) {
    Array source = b.read(array);
    return b.add(b->slice(source, dimension, b.read(range)));
  });
}

MrArray mrBuilderPick(MrBuilder *builder, MrArray array, int32_t dimension,
                      MrValue subscript) {
  return record(builder, [&](Recording &b) {
    Array source = b.read(array);
    return b.add(b->pick(source, dimension, b.read(subscript)));
  });
}

MrArray mrBuilderReshape(MrBuilder *builder, MrArray array,
                         const MrValue *sizes, size_t rank) {
  return record(builder, [&](Recording &b) {
    Array source = b.read(array);
    return b.add(b->reshape(source, b.read(sizes, rank)));
  });
}

MrArray mrBuilderTranspose(MrBuilder *builder, MrArray array,
                           const int32_t *order, size_t count) {
  return record(builder, [&](Recording &b) {
    Array source = b.read(array);
    std::span given = b.take(readArray(order, count, "order"));
    return b.add(b->transpose(source, {given.begin(), given.end()}));
  });
}

MrArray mrBuilderReinterpret(MrBuilder *builder, MrArray array, MrType type) {
  return record(builder, [&](Recording &b) {
    Array source = b.read(array);
    return b.add(b->reinterpret(source, b.readType(type)));
  });
}

static Lanes readLanes(std::span<const MrRange> ranges) {
  Lanes lanes;
  if (std::ranges::any_of(ranges, &MrRange::lanes))
    for (const MrRange &range : ranges)
      lanes.counts.push_back(range.lanes == 0 ? 1 : range.lanes);
  return lanes;
}

MrValue mrBuilderBeginLoop(MrBuilder *builder, MrRange range) {
  return record(builder, [&](Recording &b) {
    return b.add(b->beginLoop(b.read(range), readLanes({&range, 1})));
  });
}

void mrBuilderEndLoop(MrBuilder *builder) {
  record(builder, [](Recording &b) { b->endLoop(); });
}

void mrBuilderBeginParallel(MrBuilder *builder, const MrRange *ranges,
                            size_t count, MrValue *counters) {
  record(builder, [&](Recording &b) {
    std::span given = b.take(readArray(ranges, count, "ranges"));
    std::vector<Range> all;
    for (const MrRange &range : given)
      all.push_back(b.read(range));
    b.add(b->beginParallel(all, readLanes(given)), counters, count);
  });
}

void mrBuilderEndParallel(MrBuilder *builder) {
  record(builder, [](Recording &b) { b->endParallel(); });
}

void mrBuilderBeginIf(MrBuilder *builder, MrValue condition) {
  record(builder, [&](Recording &b) { b->beginIf(b.read(condition)); });
}

void mrBuilderBeginElse(MrBuilder *builder) {
  record(builder, [](Recording &b) { b->beginElse(); });
}

void mrBuilderEndIf(MrBuilder *builder) {
  record(builder, [](Recording &b) { b->endIf(); });
}

void mrBuilderBeginWhile(MrBuilder *builder) {
  record(builder, [](Recording &b) { b->beginWhile(); });
}

void mrBuilderBeginDo(MrBuilder *builder, MrValue condition) {
  record(builder, [&](Recording &b) { b->beginDo(b.read(condition)); });
}

void mrBuilderEndWhile(MrBuilder *builder) {
  record(builder, [](Recording &b) { b->endWhile(); });
}

void mrBuilderBreak(MrBuilder *builder) {
  record(builder, [](Recording &b) { b->breakLoop(); });
}

void mrBuilderContinue(MrBuilder *builder) {
  record(builder, [](Recording &b) { b->continueLoop(); });
}

void mrBuilderPrint(MrBuilder *builder, const char *format,
                    const MrValue *values, size_t count) {
  record(builder, [&](Recording &b) {
    if (format)
      b->print(format, b.read(values, count));
    else
      b->fail("'format' is null");
  });
}

void mrBuilderAssert(MrBuilder *builder, MrValue condition,
                     const char *message) {
  record(builder, [&](Recording &b) {
    if (message)
      b->assertThat(b.read(condition), message);
    else
      b->fail("'message' is null");
  });
}

void mrBuilderReduce(MrBuilder *builder, MrArray variable, MrOp op,
                     MrValue value) {
  record(builder, [&](Recording &b) {
    Array target = b.read(variable);
    Op kind = readOp(b, op);
    b->reduce(target, kind, b.read(value));
  });
}

void mrBuilderBeginCombiner(MrBuilder *builder, MrArray variable, MrValue value,
                            MrValue operands[2]) {
  record(builder, [&](Recording &b) {
    Array target = b.read(variable);
    b.add(b->beginCombiner(target, b.read(value)), operands, 2);
  });
}

void mrBuilderEndCombiner(MrBuilder *builder, MrValue combined) {
  record(builder, [&](Recording &b) { b->endCombiner(b.read(combined)); });
}

void mrBuilderBeginJointCombiner(MrBuilder *builder, const MrArray *variables,
                                 const MrValue *values, size_t count,
                                 MrValue *operands) {
  record(builder, [&](Recording &b) {
    std::vector<Array> targets;
    for (MrArray variable : b.take(readArray(variables, count, "variables")))
      targets.push_back(b.read(variable));
    b.add(b->beginJointCombiner(targets, b.read(values, count)), operands,
          2 * count);
  });
}

void mrBuilderEndJointCombiner(MrBuilder *builder, const MrValue *combined,
                               size_t count) {
  record(builder,
         [&](Recording &b) { b->endJointCombiner(b.read(combined, count)); });
}

MrValue mrBuilderQuery(MrBuilder *builder, MrQuery query, int32_t axis) {
  return record(builder, [&](Recording &b) {
    Query what = b.take(readEnum(query, Query::SubgroupItems, "a query"));
    return b.add(b->query(what, axis));
  });
}

MrArray mrBuilderLocal(MrBuilder *builder, MrType type, const int64_t *sizes,
                       size_t rank) {
  return record(builder, [&](Recording &b) {
    std::span given = b.take(readArray(sizes, rank, "sizes"));
    return b.add(b->local(b.readType(type), {given.begin(), given.end()}));
  });
}

void mrBuilderBarrier(MrBuilder *builder, MrBarrier scope) {
  record(builder, [&](Recording &b) {
    b->barrier(b.take(readEnum(scope, Barrier::Subgroup, "a barrier")));
  });
}

MrValue mrBuilderShuffle(MrBuilder *builder, MrShuffle mode, MrValue value,
                         MrValue n) {
  return record(builder, [&](Recording &b) {
    Shuffle how = b.take(readEnum(mode, Shuffle::Down, "a shuffle"));
    Value shuffled = b.read(value);
    return b.add(b->shuffle(how, shuffled, b.read(n)));
  });
}
