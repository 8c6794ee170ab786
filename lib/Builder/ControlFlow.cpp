#include "lib/Builder/ControlFlow.h"

#include "lib/Builder/Arithmetic.h"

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

Result<IndexRange> recording::useRange(Recorder &recorder, const Range &range,
                                       std::string_view owner) {
  std::string bound = fmt::format("{}'s bound", owner);
  MULTIRAMP_LET(begin, recorder.useAsIndex(range.begin, bound));
  MULTIRAMP_LET(end, recorder.useAsIndex(range.end, bound));
  MULTIRAMP_LET(
      step, recorder.useAsIndex(range.step, fmt::format("{}'s step", owner)));
  int64_t known = recorder.getInteger(step).value_or(1);
  if (known == 0 || known == INT64_MIN)
    return makeError("{}'s step cannot be {}", owner, known);
  return IndexRange{begin, end, step, known < 0};
}

/// Returns the counters. A loop that counts down is recorded as one that counts
/// up from `end` as often, and its counter mirrors that.
static Result<std::vector<ValueId>> openLoop(Recorder &recorder, ScopeKind kind,
                                             std::span<const Range> ranges,
                                             const Lanes &lanes) {
  if (ranges.empty())
    return makeError("a parallel loop needs at least one range");
  MULTIRAMP_TRY(checkLanes(lanes, ranges.size()));
  std::vector<IndexRange> checked;
  for (const Range &range : ranges) {
    MULTIRAMP_LET(one, useRange(recorder, range, "a loop"));
    checked.push_back(one);
  }

  MULTIRAMP_LET(loop, openNested(recorder, kind));
  loop->lanes = lanes.counts;
  std::vector<ValueId> counters;
  for (auto [begin, end, step, countsDown] : checked) {
    Term counter(recorder,
                 recorder.addValue(ScalarType::Index, recorder.getScopeId()));
    loop->arguments.push_back(counter);
    if (countsDown) {
      Term distance = counter.apply(Op::Sub, Term(recorder, end));
      counter = Term(recorder, begin).apply(Op::Sub, distance);
      step = counter.like(-*recorder.getInteger(step));
      std::swap(begin, end);
    }
    loop->begins.push_back(begin);
    loop->ends.push_back(end);
    loop->steps.push_back(step);
    counters.push_back(counter);
  }
  return counters;
}

static Result<void> closeScope(Recorder &recorder, ScopeKind kind,
                               std::string_view call) {
  MULTIRAMP_TRY(recorder.expect(kind, call));
  recorder.close();
  return {};
}

Value Builder::beginLoop(const Range &range, const Lanes &lanes) {
  return recorder
      ->recordValues(1,
                     [&] {
                       return openLoop(*recorder, ScopeKind::Loop, {&range, 1},
                                       lanes);
                     })
      .front();
}

void Builder::endLoop() {
  recorder->record(
      [&] { return closeScope(*recorder, ScopeKind::Loop, "endLoop"); });
}

Values Builder::beginParallel(const Ranges &ranges, const Lanes &lanes) {
  return recorder->recordValues(ranges.size(), [&] {
    return openLoop(*recorder, ScopeKind::Parallel, ranges, lanes);
  });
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
    then->condition = value;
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
    test.condition = value;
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

/// The body of the innermost loop, and then the open branches inside it.
static Result<std::span<const ScopeId>> findLoopBody(Recorder &recorder,
                                                     std::string_view call) {
  std::span<const ScopeId> open = recorder.scopesInside(functionScope);
  for (size_t count = 1; count <= open.size(); ++count) {
    ScopeKind kind = recorder.program.scopes[open.last(count).front()].kind;
    if (kind == ScopeKind::Combiner || kind == ScopeKind::WhileCondition)
      return makeError("{}() stands in a {}", call,
                       kind == ScopeKind::Combiner ? "combiner"
                                                   : "while condition");
    if (kind != ScopeKind::Then && kind != ScopeKind::Else)
      return open.last(count);
  }
  return makeError("{}() has no open loop", call);
}

static ArrayId addFlag(Recorder &recorder, std::optional<ArrayId> &flag,
                       ScopeId loop) {
  if (!flag)
    flag = recorder.addArray(
        {ArrayKind::Variable, ScalarType::Bool, loop, "a variable"});
  return *flag;
}

static void addExit(Recorder &recorder, std::span<const ScopeId> scopes) {
  std::deque<Scope> &all = recorder.program.scopes;
  ArrayId isRunning =
      addFlag(recorder, all[scopes.front()].isRunning, scopes.front());
  for (size_t k = 1; k < scopes.size(); ++k)
    if (!std::exchange(all[scopes[k]].isRunning, isRunning))
      ++all[scopes[k - 1]].exitingBranches;
  recorder.add(Exit());
}

void Builder::continueLoop() {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_LET(scopes, findLoopBody(*recorder, "continueLoop"));
    addExit(*recorder, scopes);
    return {};
  });
}

void Builder::breakLoop() {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_LET(scopes, findLoopBody(*recorder, "breakLoop"));
    Scope &body = recorder->program.scopes[scopes.front()];
    if (body.kind == ScopeKind::Parallel)
      return makeError(
          "breakLoop() cannot leave a parallel loop; use a serial one");
    ArrayId isUnbroken = addFlag(*recorder, body.isUnbroken, scopes.front());
    for (ScopeId scope : scopes)
      recorder->program.scopes[scope].assigned.insert(isUnbroken);
    recorder->add(
        Assignment{isUnbroken, recorder->constant(ScalarType::Bool, 0)});
    addExit(*recorder, scopes);
    return {};
  });
}
