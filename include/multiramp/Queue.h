// An ordered stream of work for one device.

#ifndef MULTIRAMP_QUEUE_H
#define MULTIRAMP_QUEUE_H

#include "multiramp/Argument.h"
#include "multiramp/Buffer.h"
#include "multiramp/Event.h"
#include "multiramp/Kernel.h"
#include "multiramp/Options.h"
#include "multiramp/Result.h"

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace multiramp {

namespace runtime {
class QueueState;
} // namespace runtime

/// The work-items of a launch.
struct Grid {
  /// A grid of at least `items` work-items. The size is rounded up to a
  /// multiple of the group size, and the extra work-items are not masked off.
  /// If no group size is given, the kernel's recommended size is used.
  static Grid ndrange(Size3 items, std::optional<Size3> groupSize = {}) {
    return {items, false, groupSize};
  }
  static Grid groups(Size3 count, Size3 groupSize) {
    return {count, true, groupSize};
  }

  Size3 extent;
  bool countsGroups = false;
  std::optional<Size3> groupSize;
};

/// Totals since the queue was created. Transfers are not counted, and neither
/// is a CPU launch that is too small to be given to other threads.
struct QueueStatistics {
  int64_t dispatches = 0;
  int64_t submits = 0;
  int64_t barriers = 0;

  bool operator==(const QueueStatistics &) const = default;
};

/// The time that calls have spent in one loop nest.
struct NestTime {
  SourceLocation location;
  /// How often the nest, or a part that was split from it, has started.
  int64_t runs = 0;
  std::chrono::nanoseconds time = {};
};

/// Work behaves as if it ran in the order in which it was queued. On a GPU it
/// is recorded and submitted in batches. On the CPU it has finished by the time
/// the call returns.
///
/// Only one thread at a time may use a queue. The destructor waits for the
/// queue's work.
class Queue {
public:
  Queue(Queue &&other) noexcept;
  Queue &operator=(Queue &&other) noexcept;
  ~Queue();

  /// Calls a function. `results` has a place for each result: an array of rank
  /// 0 for a scalar, and a `Buffer *` for an array.
  ///
  /// If all arrays are device buffers, this waits only when it needs a device
  /// value to decide a bound or a branch. The CPU uses host arrays in place. A
  /// GPU copies them in, and copies the written ones back before returning.
  Result<void> call(const Kernel &kernel, Arguments arguments,
                    Arguments results = {});

  /// Launches a hand-scheduled kernel. Arguments are handled as in `call`.
  Result<void> launch(const Kernel &kernel, const Grid &grid,
                      Arguments arguments, const BackendOptions &options = {});

  /// Copies between two dense buffers that have the same type and length and do
  /// not overlap.
  Result<void> copy(const Buffer &source, const Buffer &destination);

  /// Submits the recorded commands, without waiting.
  Result<void> flush();
  /// Submits the recorded commands, and waits for all work. Returns the first
  /// failure of the queue's work since the last `sync`.
  Result<void> sync();

  /// Submits the recorded commands, and returns an event that marks their end.
  Result<Event> record();
  /// Makes later work of this queue start after `event`.
  Result<void> waitFor(const Event &event);

  /// The number of dispatches that are recorded but not yet submitted.
  int64_t getPendingDispatches() const;
  QueueStatistics getStatistics() const;

  /// Returns the times of the nests that have run since the last such call,
  /// slowest first. Only functions that were compiled with `profile` count.
  std::vector<NestTime> takeProfile();

private:
  friend class Device;
  explicit Queue(std::shared_ptr<runtime::QueueState> state);

  std::shared_ptr<runtime::QueueState> state;
};

} // namespace multiramp

#endif // MULTIRAMP_QUEUE_H
