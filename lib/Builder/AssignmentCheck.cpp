#include "lib/Builder/AssignmentCheck.h"

#include <algorithm>
#include <utility>

using namespace multiramp::recording;

/// What the same handle held just before `time`; null if it is younger.
static std::shared_ptr<HandleState> findBefore(const HandleState &state,
                                               Tick time) {
  const HandleState *later = &state;
  while (later->previous && later->previous->since >= time)
    later = later->previous.get();
  return later->previous;
}

void AssignmentCheck::open(bool isLoop) {
  lifetimes.push_back({isLoop, timeline.back().second, advanceClock()});
  timeline.emplace_back(lifetimes.back().opened, lifetimes.size() - 1);
}

AssignmentCheck::Finding AssignmentCheck::close() {
  ScopeId id = timeline.back().second;
  Lifetime &scope = lifetimes[id];
  scope.closed = advanceClock();
  timeline.emplace_back(scope.closed, scope.parent);
  PendingReads pending;
  for (const State &state : std::exchange(scope.reads, {}))
    followToEnd(state, id, /*isClosing=*/true, pending);
  return check(std::move(pending));
}

AssignmentCheck::Finding AssignmentCheck::read(const Lineage &handle) {
  return check({{handle.getState(), readClock()}});
}

ScopeId AssignmentCheck::findScope(Tick time) const {
  auto next = std::ranges::upper_bound(timeline, time, {},
                                       &std::pair<Tick, ScopeId>::first);
  return std::prev(next)->second;
}

AssignmentCheck::Finding AssignmentCheck::check(PendingReads pending) {
  while (!pending.empty()) {
    auto [state, time] = std::move(pending.back());
    pending.pop_back();
    if (!state || !state->referent)
      continue;
    State origin = state;
    if (Finding finding = stepBack(origin, time, pending))
      return finding;
    // Each loop that the content comes from outside repeats this read.
    for (ScopeId id = findScope(time); lifetimes[id].opened > origin->since;
         id = lifetimes[id].parent) {
      Lifetime &scope = lifetimes[id];
      if (!scope.isLoop)
        continue;
      if (scope.closed == UINT64_MAX)
        scope.reads.push_back(state);
      else if (Finding finding =
                   followToEnd(state, id, /*isClosing=*/false, pending))
        return finding;
    }
  }
  return std::nullopt;
}

AssignmentCheck::Finding AssignmentCheck::stepBack(State &state, Tick time,
                                                   PendingReads &pending) {
  std::vector<State> passed;
  while (true) {
    if (const State &source = state->source;
        source && ((!source->source && !source->previous) ||
                   withCheckedSource.insert(state).second))
      pending.emplace_back(source, state->since);
    if (!state->previous)
      break;
    ScopeId scope = findScope(state->since);
    if (lifetimes[scope].closed > time)
      break;
    auto known = earlierEqual.find(state);
    State before = known != earlierEqual.end()
                       ? known->second
                       : findBefore(*state, lifetimes[scope].opened);
    // If the handle was empty, no run that skips the scope may read it.
    if (!before || !before->referent)
      break;
    if (before->referent != state->referent)
      return EscapedAssignment{scope, state->referent->isArray};
    passed.push_back(std::exchange(state, before));
  }
  for (const State &later : passed)
    earlierEqual[later] = state;
  return std::nullopt;
}

AssignmentCheck::Finding AssignmentCheck::followToEnd(const State &state,
                                                      ScopeId loop,
                                                      bool isClosing,
                                                      PendingReads &pending) {
  Lifetime &lifetime = lifetimes[loop];
  if (state->successors.empty() && state->since < lifetime.opened)
    return std::nullopt;
  // A handle that is gone when the loop closes cannot reach another iteration.
  // One that is found gone later may have, and what it held is lost.
  for (std::vector<State> ahead = {state}; !ahead.empty();) {
    State current = std::move(ahead.back());
    ahead.pop_back();
    if (!lifetime.followed.insert(current).second)
      continue;
    bool isLast = true;
    for (const auto &[since, successor] : current->successors) {
      if (since < lifetime.opened || since >= lifetime.closed)
        continue;
      isLast = false;
      if (State next = successor.lock())
        ahead.push_back(std::move(next));
      else if (!isClosing)
        return EscapedAssignment{loop, state->referent->isArray};
    }
    if (isLast && current->since >= lifetime.opened &&
        (!isClosing || current->holders > 0))
      pending.emplace_back(current, lifetime.closed);
  }
  return std::nullopt;
}
