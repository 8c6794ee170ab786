// The batches of one queue, and the order among their commands.
//
// A batch is open while it is recorded, then in flight, then settled. Batches
// settle in order, after those of other queues that they depend on, and only
// then does a failure mark the buffers that they write. So it spreads to
// exactly the later work that reads those.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_TIMELINE_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_TIMELINE_H

#include "lib/Runtime/Common/CheckRecords.h"
#include "lib/Runtime/Common/Storage.h"
#include "lib/Support/Fork.h"
#include "multiramp/Backend.h"
#include "multiramp/Queue.h"

#include <deque>
#include <mutex>

namespace multiramp::runtime {

/// Holds the device's mutex. A function that takes it may release it to wait.
using Lock = std::unique_lock<ForkSafeMutex>;

struct LoadedKernel;

struct Batch {
  /// The touches of one command are adjacent.
  struct Touch {
    /// Null if the touch only carries `record`.
    DeviceStorage *storage;
    int64_t command;
    Access access;
    bool overwritesAll;
    bool isNewlyLeased;
    /// Of the command's call, or null. `checks` keeps it alive.
    const CheckRecord *record;
  };

  /// Null once the batch is settled.
  Timeline *timeline = nullptr;
  uint64_t epoch = 0;
  int64_t commands = 0;
  int64_t dispatches = 0;
  /// In the unit of `QueueOptions::maxBatchItems`.
  int64_t work = 0;
  std::vector<Touch> touches;
  BatchChecks checks;
  std::vector<std::shared_ptr<const void>> parked;
  std::vector<std::shared_ptr<Batch>> dependencies;
  /// Null if the submit failed.
  std::unique_ptr<backend::Submission> submission;
  /// In flight: why the submit failed. Once settled: the queue's first failure
  /// since its last sync, up to here.
  std::optional<Error> failure;
};

/// Every member needs the device's mutex. All batches must be settled before it
/// is destroyed.
class Timeline : public std::enable_shared_from_this<Timeline> {
public:
  Timeline(std::unique_ptr<backend::Stream> stream, QueueOptions options,
           MemoryPool &pool);

  /// `work` is the dispatch's estimate, and `owner` keeps its module alive.
  Result<void> dispatch(Lock &lock, const backend::Dispatch &dispatch,
                        int64_t work, std::span<const StorageRegion> regions,
                        const std::shared_ptr<const LoadedKernel> &owner);
  Result<void> copy(Lock &lock, StorageRegion source,
                    StorageRegion destination);

  /// Gives the commands up to `endChecks` a check record, and returns it. If a
  /// check fails, it spoils `outputs` and whatever those commands write.
  Result<const CheckRecord *>
  beginChecks(std::shared_ptr<const LoadedKernel> kernel,
              std::vector<DeviceStorage *> outputs);
  void endChecks() { record.reset(); }
  /// Adds to those `outputs` one that no command has written yet.
  void addCheckedOutput(DeviceStorage *output) {
    record->outputs.push_back(output);
  }
  /// Waits for the commands of the call, and returns the check that failed, if
  /// any. `sync` then does not repeat it.
  std::optional<Error> takeFailedCheck(Lock &lock);

  /// Orders later commands after `batch`, which is not open.
  Result<void> dependOn(const std::shared_ptr<Batch> &batch);

  Result<void> flush();
  /// Submits the open batch even if it is empty, and returns it.
  std::shared_ptr<Batch> mark(bool isTimed);
  /// Settles all batches up to `epoch`, submitting the open one if need be.
  void settleThrough(Lock &lock, uint64_t epoch);
  void settleAll(Lock &lock) { settleThrough(lock, open->epoch); }
  /// Settles the batches that need no wait.
  void poll() { pollThrough(open->epoch); }
  Result<void> sync(Lock &lock);

  bool canTime() const { return stream->canTime(); }
  int64_t getPendingDispatches() const { return open->dispatches; }
  /// Commands of any kind that were ever recorded. The thread that records them
  /// may ask without the mutex.
  int64_t getCommandCount() const { return commandCount; }
  QueueStatistics getStatistics() const { return statistics; }

private:
  /// Recording waits for the oldest batch beyond these, which bounds the memory
  /// that is parked.
  static constexpr size_t kMaxBatchesInFlight = 8;

  /// `epoch` is that of an unsettled batch.
  const std::shared_ptr<Batch> &getBatch(uint64_t epoch) const;
  static Result<void> checkInput(const DeviceStorage &storage);
  Result<void> orderAfterOtherQueues(const StorageRegion &region);
  /// Returns whether it took a barrier, which it always does if `hasConflict`.
  Result<bool> orderAfterConflicts(std::span<const StorageRegion> regions,
                                   bool hasConflict);
  bool needsBarrier(const StorageRegion &region);
  PendingUse &noteUse(DeviceStorage &storage, Access access,
                      bool overwritesAll);
  void touch(const StorageRegion &region, bool overwritesAll);
  void claimOutputs();
  Result<void> endCommand(Lock &lock, int64_t work);
  void pollThrough(uint64_t epoch);
  void spreadFailures(const Batch &batch);
  void settleOldest(const Result<void> &outcome);
  PendingUse *findUse(DeviceStorage &storage);

  std::unique_ptr<backend::Stream> stream;
  QueueOptions options;
  MemoryPool &pool;
  std::shared_ptr<Batch> open;
  std::deque<std::shared_ptr<Batch>> inFlight;
  /// Rises at each barrier and each submit.
  uint64_t phase = 1;
  int64_t commandCount = 0;
  CheckPages checkPages;
  /// Of the call that is being recorded, if it has one.
  std::shared_ptr<CheckRecord> record;
  std::optional<Error> firstFailure;
  /// Whether `firstFailure` arose in the commands of `record`.
  bool isFirstFailureInCall = false;
  QueueStatistics statistics;
};

/// Waits for the work of all queues that conflicts with the host's `access`.
void awaitHostAccess(Lock &lock, DeviceStorage &storage, Access access);

/// Waits until `batch` is settled.
void awaitBatch(Lock &lock, const Batch &batch);

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_TIMELINE_H
