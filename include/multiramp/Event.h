// A point in the work of a queue.

#ifndef MULTIRAMP_EVENT_H
#define MULTIRAMP_EVENT_H

#include "multiramp/Result.h"

#include <chrono>
#include <memory>

namespace multiramp {

namespace runtime {
struct EventState;
struct Handles;
} // namespace runtime

/// A shared handle, which any thread may use. See `Queue::record`.
class Event {
public:
  /// An empty handle, which every operation refuses.
  Event() = default;
  explicit operator bool() const { return state != nullptr; }

  /// Waits for the work that precedes the event. Fails if any of that work has
  /// failed since the queue's last `sync`.
  Result<void> wait() const;
  /// Waits for both events, which must belong to the same device, and returns
  /// the time from `start` to this event.
  Result<std::chrono::nanoseconds> getTimeSince(const Event &start) const;

private:
  friend struct runtime::Handles;
  std::shared_ptr<const runtime::EventState> state;
};

} // namespace multiramp

#endif // MULTIRAMP_EVENT_H
