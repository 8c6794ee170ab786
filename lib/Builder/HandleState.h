// The history that a `Lineage` keeps.

#ifndef MULTIRAMP_LIB_BUILDER_HANDLESTATE_H
#define MULTIRAMP_LIB_BUILDER_HANDLESTATE_H

#include "multiramp/Builder/Lineage.h"

#include <atomic>
#include <optional>
#include <vector>

namespace multiramp::recording {

/// A logical time, which advances when a scope opens or closes. All builders
/// share it, since a literal belongs to none. Each only compares times with
/// those of its own scopes, so the ticks of others change nothing.
using Tick = uint64_t;
Tick advanceClock();
Tick readClock();

/// A handle from its creation or one assignment, until the next assignment.
struct HandleState {
  ~HandleState();

  const Tick since = readClock();
  /// Nothing if the handle is empty.
  std::optional<Referent> referent;
  /// The state of this handle that the assignment ended.
  std::shared_ptr<HandleState> previous;
  /// The state that was copied, at the time `since`.
  std::shared_ptr<HandleState> source;

  /// How many handles are in this state: two after a move.
  std::atomic<int> holders = 1;
  /// The states whose `previous` this is, with their times, which outlast them.
  /// There are several if both handles of a move are assigned.
  std::vector<std::pair<Tick, std::weak_ptr<HandleState>>> successors;
};

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_HANDLESTATE_H
