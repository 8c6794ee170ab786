// An ordered stream of work for one device.

#ifndef MULTIRAMP_QUEUE_H
#define MULTIRAMP_QUEUE_H

#include "multiramp/Argument.h"
#include "multiramp/Buffer.h"
#include "multiramp/Event.h"
#include "multiramp/Kernel.h"
#include "multiramp/Options.h"
#include "multiramp/Result.h"

#include <cstdint>
#include <memory>
#include <optional>

namespace multiramp {

namespace runtime {
class QueueState;
} // namespace runtime

/// The work-items of a launch.
struct Grid {
  /// At least `items`: rounded up to whole groups, and not masked. Without a
  /// group size, the kernel's recommended one is used.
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

/// Totals since the queue was made. Transfers are not counted, nor is a launch
/// that a CPU function finds too small to hand to other threads.
struct QueueStatistics {
  int64_t dispatches = 0;
  int64_t submits = 0;
  int64_t barriers = 0;

  bool operator==(const QueueStatistics &) const = default;
};

/// Work runs as if in the order in which it was queued. On a GPU it is recorded
/// and submitted in batches; on the CPU it has run when the call returns.
///
/// One thread uses a queue at a time. Destroying it waits for its work.
class Queue {
public:
  Queue(Queue &&other) noexcept;
  Queue &operator=(Queue &&other) noexcept;
  ~Queue();

  /// Calls a function. `results` has an array of rank 0 for each result.
  ///
  /// With device buffers only, this waits only for a value that decides a bound
  /// or a branch. The CPU uses host arrays in place; a GPU copies them in, and
  /// copies the written ones back before returning.
  Result<void> call(const Kernel &kernel, Arguments arguments,
                    Arguments results = {});

  /// Launches a hand-scheduled kernel. Arguments are treated as by `call`.
  Result<void> launch(const Kernel &kernel, const Grid &grid,
                      Arguments arguments, const BackendOptions &options = {});

  /// Copies between dense buffers of one type and length that do not overlap.
  Result<void> copy(const Buffer &source, const Buffer &destination);

  /// Submits what is recorded, without waiting.
  Result<void> flush();
  /// Submits what is recorded and waits for all work. Gives the first failure
  /// of the queue's work since the last `sync`.
  Result<void> sync();

  /// Submits what is recorded, and marks the point where it ends.
  Result<Event> record();
  /// Makes later work of this queue start after `event`.
  Result<void> waitFor(const Event &event);

  /// Dispatches that are recorded and not yet submitted.
  int64_t getPendingDispatches() const;
  QueueStatistics getStatistics() const;

private:
  friend class Device;
  explicit Queue(std::shared_ptr<runtime::QueueState> state);

  std::shared_ptr<runtime::QueueState> state;
};

} // namespace multiramp

#endif // MULTIRAMP_QUEUE_H
