#include "lib/Builder/Print.h"
#include "lib/Builder/Recorder.h"

using namespace multiramp;
using namespace multiramp::recording;

/// Opens a scope as the next statement.
static Result<Scope *> openNested(Recorder &recorder, ScopeKind kind) {
  Scope &outer = recorder.getScope();
  MULTIRAMP_LET(id, recorder.open(kind));
  outer.statements.emplace_back(Nested{id});
  return &recorder.getScope();
}

static Result<void> checkLanes(const Lanes &lanes, size_t dimensions) {
  if (lanes.counts.size() > 1 && lanes.counts.size() != dimensions)
    return makeError(
        "the request has {} lane counts, but its loop has {} range{}",
        lanes.counts.size(), dimensions, dimensions == 1 ? "" : "s");
  for (int64_t count : lanes.counts)
    if (count < 1)
      return makeError("a request needs at least 1 lane, not {}", count);
  return {};
}

static Result<void> openLoop(Recorder &recorder, ScopeKind kind,
                             std::span<const Range> ranges,
                             const Lanes &lanes) {
  if (ranges.empty())
    return makeError("a parallel loop needs at least one range");
  MULTIRAMP_TRY(checkLanes(lanes, ranges.size()));
  std::vector<ValueId> begins, ends, steps;
  for (const Range &range : ranges) {
    MULTIRAMP_LET(begin, recorder.useAsIndex(range.begin, "a loop's bound"));
    MULTIRAMP_LET(end, recorder.useAsIndex(range.end, "a loop's bound"));
    MULTIRAMP_LET(step, recorder.useAsIndex(range.step, "a loop's step"));
    if (int64_t known = recorder.getInteger(step).value_or(1); known < 1)
      return makeError("a loop's step must be at least 1, not {}", known);
    begins.push_back(begin);
    ends.push_back(end);
    steps.push_back(step);
  }
  MULTIRAMP_LET(loop, openNested(recorder, kind));
  while (loop->arguments.size() < ranges.size())
    loop->arguments.push_back(
        recorder.addValue(ScalarType::Index, recorder.getScopeId()));
  loop->begins = std::move(begins);
  loop->ends = std::move(ends);
  loop->steps = std::move(steps);
  loop->lanes = lanes.counts;
  return {};
}

static Result<void> closeScope(Recorder &recorder, ScopeKind kind,
                               std::string_view call) {
  MULTIRAMP_TRY(recorder.expect(kind, call));
  recorder.close();
  return {};
}

Value Builder::beginLoop(const Range &range, const Lanes &lanes) {
  recorder->record(
      [&] { return openLoop(*recorder, ScopeKind::Loop, {&range, 1}, lanes); });
  return recorder->getArguments(1).front();
}

void Builder::endLoop() {
  recorder->record(
      [&] { return closeScope(*recorder, ScopeKind::Loop, "endLoop"); });
}

Values Builder::beginParallel(const Ranges &ranges, const Lanes &lanes) {
  recorder->record(
      [&] { return openLoop(*recorder, ScopeKind::Parallel, ranges, lanes); });
  return recorder->getArguments(ranges.size());
}

void Builder::endParallel() {
  recorder->record([&] {
    return closeScope(*recorder, ScopeKind::Parallel, "endParallel");
  });
}

bool Builder::checkBody(size_t parameters, size_t counters) {
  if (parameters != counters)
    fail(
        fmt::format("the body takes {} counter{}, but the parallel loop has {}",
                    parameters, parameters == 1 ? "" : "s", counters));
  return parameters == counters;
}

void Builder::beginIf(const Value &condition) {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_LET(value,
                  recorder->useAs(condition, ScalarType::Bool, "a condition"));
    MULTIRAMP_LET(then, openNested(*recorder, ScopeKind::Then));
    then->value = value;
    return {};
  });
}

void Builder::beginElse() {
  recorder->record([&]() -> Result<void> {
    Scope &then = recorder->getScope();
    MULTIRAMP_TRY(closeScope(*recorder, ScopeKind::Then, "beginElse"));
    MULTIRAMP_LET(otherwise, recorder->open(ScopeKind::Else));
    then.sequel = otherwise;
    return {};
  });
}

void Builder::endIf() {
  recorder->record([&] {
    bool hasElse = recorder->getScope().kind == ScopeKind::Else;
    return closeScope(*recorder, hasElse ? ScopeKind::Else : ScopeKind::Then,
                      "endIf");
  });
}

void Builder::beginWhile() {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_TRY(openNested(*recorder, ScopeKind::WhileCondition));
    return {};
  });
}

void Builder::beginDo(const Value &condition) {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_TRY(recorder->expect(ScopeKind::WhileCondition, "beginDo"));
    Scope &test = recorder->getScope();
    MULTIRAMP_LET(value,
                  recorder->useAs(condition, ScalarType::Bool, "a condition"));
    // The condition stays open around the body, which may use its values.
    MULTIRAMP_LET(body, recorder->open(ScopeKind::WhileBody));
    test.value = value;
    test.sequel = body;
    return {};
  });
}

void Builder::endWhile() {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_TRY(closeScope(*recorder, ScopeKind::WhileBody, "endWhile"));
    recorder->close();
    return {};
  });
}

void Builder::assertThat(const Value &condition, const std::string &message) {
  recorder->record([&]() -> Result<void> {
    if (recorder->isInCombiner())
      return makeError("a combiner makes an assertion");
    MULTIRAMP_LET(value,
                  recorder->useAs(condition, ScalarType::Bool, "a condition"));
    recorder->emit({"cf.assert $, " + quote(message), {value}});
    return {};
  });
}
