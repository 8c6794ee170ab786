#include "lib/Builder/HandleState.h"

using namespace multiramp::recording;

static constinit std::atomic<Tick> currentTick = 0;

Tick multiramp::recording::advanceClock() { return ++currentTick; }
Tick multiramp::recording::readClock() { return currentTick; }

/// A history is as long as the program, so it must not be freed by recursion.
/// Rotating `previous` into `source` turns it into a list, with no allocation.
HandleState::~HandleState() {
  auto isLast = [](const auto &state) { return state.use_count() == 1; };
  for (std::shared_ptr<HandleState> *link : {&previous, &source}) {
    std::shared_ptr<HandleState> state = std::move(*link);
    while (isLast(state)) {
      std::shared_ptr<HandleState> next = std::move(state->previous);
      if (isLast(next)) {
        state->previous = std::move(next->source);
        next->source = std::move(state);
      } else {
        next = std::move(state->source);
      }
      state = std::move(next);
    }
  }
}

static std::shared_ptr<HandleState>
makeCopy(const std::shared_ptr<HandleState> &original) {
  auto copy = std::make_shared<HandleState>();
  if (!original)
    return copy;
  copy->referent = original->referent;
  // A handle that is as new as its copy cannot be from outside any open scope.
  bool isAsNew = original->since == copy->since && !original->previous;
  copy->source = isAsNew ? original->source : original;
  return copy;
}

static bool areOfDifferentPrograms(const HandleState &a, const HandleState &b) {
  return a.referent && b.referent && a.referent->recorder &&
         b.referent->recorder && a.referent->recorder != b.referent->recorder;
}

Lineage::Lineage(const Referent &referent)
    : state(std::make_shared<HandleState>()) {
  state->referent = referent;
}

Lineage::Lineage(const Lineage &other)
    : state(other.state ? makeCopy(other.state) : nullptr) {}

// NOLINTNEXTLINE(performance-move-constructor-init): `other` stays usable.
Lineage::Lineage(Lineage &&other) noexcept : state(other.state) {
  if (state)
    ++state->holders;
}

Lineage::~Lineage() {
  if (state)
    --state->holders;
}

Lineage &Lineage::operator=(const Lineage &other) {
  if (this == &other)
    return *this;
  std::shared_ptr<HandleState> next = makeCopy(other.state);
  // A handle that serves one program after another starts afresh in each.
  if (state && !areOfDifferentPrograms(*state, *next)) {
    state->successors.emplace_back(next->since, next);
    next->previous = state;
  }
  if (state)
    --state->holders;
  state = std::move(next);
  return *this;
}
