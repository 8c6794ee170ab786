// Ids, local memory, barriers and shuffles.

#include "lib/Builder/Arithmetic.h"
#include "lib/Builder/Arrays.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::recording;

static Result<void> checkHandScheduled(const Recorder &recorder,
                                       std::string_view call) {
  if (!recorder.program.isHandScheduled)
    return makeError("{}() needs a kernel from Builder::handScheduled", call);
  return {};
}

Builder Builder::handScheduled(std::string name, FloatMode mode,
                               std::optional<Size3> groupSize) {
  Builder kernel(std::move(name), mode);
  kernel.recorder->program.isHandScheduled = true;
  kernel.recorder->program.groupSize = groupSize;
  for (size_t axis = 0; groupSize && axis < 3; ++axis)
    if (int64_t size = (*groupSize)[axis]; size < 1 || size > INT32_MAX)
      kernel.fail(fmt::format("a group cannot have {} work-items on axis {}",
                              size, axis));
  return kernel;
}

static Result<ValueId> emitQuery(Recorder &recorder, Query what, int axis) {
  if (what == Query::GlobalSize) {
    MULTIRAMP_LET(count, emitQuery(recorder, Query::GroupCount, axis));
    MULTIRAMP_LET(size, emitQuery(recorder, Query::GroupSize, axis));
    return emitOp(recorder, Op::Mul, {count, size});
  }
  constexpr std::string_view ops[] = {"gpu.thread_id",
                                      "gpu.block_id",
                                      "gpu.global_id",
                                      "gpu.block_dim",
                                      "gpu.grid_dim",
                                      "",
                                      "gpu.lane_id",
                                      "gpu.subgroup_id : index",
                                      "gpu.subgroup_size : index",
                                      "gpu.num_subgroups : index",
                                      "mr.subgroup_items : index"};
  auto position = static_cast<size_t>(what);
  if (position >= std::size(ops))
    return makeError("{} is not a query", position);
  std::string text(ops[position]);
  if (what > Query::GlobalSize && axis != 0)
    return makeError("a query about sub-groups takes no axis");
  if (axis < 0 || axis > 2)
    return makeError("an axis must be 0, 1 or 2, not {}", axis);
  if (what < Query::GlobalSize)
    text += {' ', "xyz"[axis]};
  return recorder.emitPure(ScalarType::Index, {text});
}

Value Builder::query(Query what, int axis) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_TRY(checkHandScheduled(*recorder, "query"));
    return emitQuery(*recorder, what, axis);
  });
}

Array Builder::local(ScalarType type, const std::vector<int64_t> &sizes) {
  return recorder->recordArray([&]() -> Result<ArrayId> {
    MULTIRAMP_TRY(checkHandScheduled(*recorder, "local"));
    if (std::ranges::count(sizes, kDynamic))
      return makeError("a local array needs static sizes");
    MULTIRAMP_LET(id, declareArray(*recorder,
                                   {ArrayKind::Local, type, functionScope,
                                    "a local array"},
                                   sizes, localMemorySpace));
    recorder->program.locals.push_back(id);
    return id;
  });
}

void Builder::barrier(Barrier scope) {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_TRY(checkHandScheduled(*recorder, "barrier"));
    if (scope > Barrier::Subgroup)
      return makeError("{} is not a kind of barrier", static_cast<int>(scope));
    recorder->emit(
        {scope == Barrier::Group ? "gpu.barrier" : "mr.subgroup_barrier"});
    return {};
  });
}

Value Builder::shuffle(Shuffle mode, const Value &value, const Value &n) {
  return recorder->recordValue([&]() -> Result<ValueId> {
    MULTIRAMP_TRY(checkHandScheduled(*recorder, "shuffle"));
    constexpr std::string_view modes[] = {"idx", "xor", "up", "down"};
    auto position = static_cast<size_t>(mode);
    if (position >= std::size(modes))
      return makeError("{} is not a kind of shuffle", position);
    MULTIRAMP_LET(own, recorder->use(value));
    MULTIRAMP_LET(lane, recorder->useAsIndex(n, "the lane of a shuffle"));
    MULTIRAMP_LET(width, emitQuery(*recorder, Query::SubgroupSize, 0));
    ScalarType type = recorder->typeOf(own);
    ScalarType sent = type == ScalarType::Index  ? ScalarType::I64
                      : type == ScalarType::Bool ? ScalarType::I32
                                                 : type;
    ValueId received = recorder->emit(
        sent, {.text = fmt::format("gpu.shuffle {} $, $, $ : {}",
                                   modes[position], spell(sent)),
               .operands = {emitCast(*recorder, sent, own),
                            emitCast(*recorder, ScalarType::I32, lane),
                            emitCast(*recorder, ScalarType::I32, width)},
               .positionInPair = 0});
    return emitCast(*recorder, type, received);
  });
}
