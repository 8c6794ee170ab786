#include "lib/Runtime/Common/Timeline.h"

#include "lib/Runtime/Common/Handles.h"
#include "lib/Support/Errors.h"

#include <algorithm>
#include <utility>

namespace multiramp::runtime {

Timeline::Timeline(std::unique_ptr<backend::Stream> stream,
                   QueueOptions options, MemoryPool &pool)
    : stream(std::move(stream)), options(std::move(options)), pool(pool),
      open(std::make_shared<Batch>(Batch{this, 1})) {}

//===----------------------------------------------------------------------===//
// Recording
//===----------------------------------------------------------------------===//

static bool isIdle(const StorageRegion &region) {
  return region.access == Access::None || region.bytes.size() == 0;
}

/// Refuses an input that is known to hold no data, on which a kernel might
/// crash. A pending write may yet heal it, and only settling that will tell.
Result<void> Timeline::checkInput(const DeviceStorage &storage) {
  bool hasPendingWrite = false;
  for (const PendingUse &use : storage.uses) {
    if (use.lastWrite == 0)
      continue;
    hasPendingWrite = true;
    if (const auto &failure = use.timeline->getBatch(use.lastWrite)->failure)
      return describeSpoiled(*failure);
  }
  if (storage.failure && !hasPendingWrite)
    return describeSpoiled(*storage.failure);
  return {};
}

const std::shared_ptr<Batch> &Timeline::getBatch(uint64_t epoch) const {
  return epoch == open->epoch ? open : inFlight[epoch - inFlight[0]->epoch];
}

PendingUse *Timeline::findUse(DeviceStorage &storage) {
  for (PendingUse &use : storage.uses)
    if (use.timeline == this)
      return &use;
  return nullptr;
}

Result<void> Timeline::dependOn(const std::shared_ptr<Batch> &batch) {
  if (!batch->timeline || batch->timeline == this ||
      std::ranges::find(open->dependencies, batch) != open->dependencies.end())
    return {};
  // A batch that was never submitted leaves those before it to wait for.
  for (const std::shared_ptr<Batch> &earlier : batch->timeline->inFlight)
    if (earlier->submission &&
        (earlier == batch ||
         (!batch->submission && earlier->epoch < batch->epoch)))
      MULTIRAMP_TRY(stream->waitFor(*earlier->submission));
  open->dependencies.push_back(batch);
  return {};
}

Result<void> Timeline::orderAfterOtherQueues(const StorageRegion &region) {
  for (const PendingUse &use : region.storage->uses) {
    Timeline &other = *use.timeline;
    uint64_t epoch = use.getLastConflict(region.access);
    if (&other == this || epoch == 0)
      continue;
    if (epoch == other.open->epoch)
      other.mark(/*isTimed=*/false);
    MULTIRAMP_TRY(dependOn(other.getBatch(epoch)));
  }
  return {};
}

bool Timeline::needsBarrier(const StorageRegion &region) {
  const PendingUse *use = findUse(*region.storage);
  if (!use || use->phase != phase)
    return false;
  auto overlaps = [&](ByteRange bytes) { return bytes.overlaps(region.bytes); };
  return std::ranges::any_of(use->writes, overlaps) ||
         (isWritten(region.access) &&
          std::ranges::any_of(use->reads, overlaps));
}

Result<bool>
Timeline::orderAfterConflicts(std::span<const StorageRegion> regions,
                              bool hasConflict) {
  for (const StorageRegion &region : regions) {
    if (isIdle(region))
      continue;
    MULTIRAMP_TRY(orderAfterOtherQueues(region));
    if (isRead(region.access) && !region.storage->isNewlyLeased)
      MULTIRAMP_TRY(checkInput(*region.storage));
    hasConflict = hasConflict || needsBarrier(region);
  }
  if (hasConflict) {
    stream->barrier();
    ++phase;
  }
  return hasConflict;
}

PendingUse &Timeline::noteUse(DeviceStorage &storage, Access access,
                              bool overwritesAll) {
  PendingUse *use = findUse(storage);
  if (!use)
    use = &storage.uses.emplace_back(PendingUse{this});
  if (std::exchange(use->lastUse, open->epoch) != open->epoch)
    open->parked.push_back(storage.shared_from_this());
  if (isWritten(access))
    use->lastWrite = open->epoch;
  open->touches.push_back({&storage, open->commands, access, overwritesAll,
                           std::exchange(storage.isNewlyLeased, false),
                           record.get()});
  return *use;
}

void Timeline::touch(const StorageRegion &region, bool overwritesAll) {
  if (isIdle(region))
    return;
  PendingUse &use = noteUse(*region.storage, region.access, overwritesAll);
  if (std::exchange(use.phase, phase) != phase) {
    use.reads.clear();
    use.writes.clear();
  }
  std::vector<ByteRange> &touched =
      isWritten(region.access) ? use.writes : use.reads;
  if (touched.empty() || !touched.back().contains(region.bytes))
    touched.push_back(region.bytes);
}

/// A failed check spoils every output of its call, so a read of any of them has
/// to wait for this batch. No bytes are touched, and no barrier follows.
void Timeline::claimOutputs() {
  if (!record || std::exchange(record->lastEpoch, open->epoch) == open->epoch)
    return;
  for (DeviceStorage *output : record->outputs)
    noteUse(*output, Access::Write, /*overwritesAll=*/false);
  // A call that has no output still has a failure to report.
  open->touches.push_back(
      {nullptr, open->commands, Access::None, false, false, record.get()});
}

Result<const CheckRecord *>
Timeline::beginChecks(std::shared_ptr<const LoadedKernel> kernel,
                      std::vector<DeviceStorage *> outputs) {
  if (checkPages.needsPage()) {
    MULTIRAMP_LET(zeros, checkPages.addPage(pool, *stream));
    if (zeros) {
      open->parked.push_back(zeros);
      ++open->commands;
    }
  }
  record = checkPages.take();
  open->parked.push_back(record);
  record->kernel = std::move(kernel);
  record->outputs = std::move(outputs);
  isFirstFailureInCall = false;
  return record.get();
}

std::optional<Error> Timeline::takeFailedCheck(Lock &lock) {
  settleAll(lock);
  if (record->failure && isFirstFailureInCall)
    firstFailure.reset();
  return record->failure;
}

Result<void> Timeline::endCommand(Lock &lock, int64_t work) {
  claimOutputs();
  ++commandCount;
  ++open->commands;
  if (options.eager)
    return sync(lock);
  if (open->commands < options.maxBatchCommands &&
      work < options.maxBatchItems - open->work)
    open->work += work;
  else
    MULTIRAMP_TRY(flush());
  if (inFlight.size() > kMaxBatchesInFlight)
    settleThrough(lock, inFlight.front()->epoch);
  return {};
}

/// A copy, or a kernel from another compiler, has no estimate of its own. The
/// size of its arrays is all that shows how long it runs.
static int64_t raiseToTraffic(int64_t work,
                              std::span<const StorageRegion> regions) {
  for (const StorageRegion &region : regions)
    work = std::max(work, region.bytes.size() / 16);
  return work;
}

Result<void>
Timeline::dispatch(Lock &lock, const backend::Dispatch &dispatch, int64_t work,
                   std::span<const StorageRegion> regions,
                   const std::shared_ptr<const LoadedKernel> &owner) {
  if (!stream->hasRoomFor(dispatch))
    MULTIRAMP_TRY(flush());
  Access toRecord = owner->artifact.kernels[dispatch.kernel].checkRecordAccess;
  if (record)
    MULTIRAMP_TRY(open->checks.add(record, pool));
  bool followsCheck =
      toRecord != Access::None && record->lastWritePhase == phase;
  MULTIRAMP_LET(tookBarrier, orderAfterConflicts(regions, followsCheck));
  statistics.barriers += tookBarrier;
  MULTIRAMP_TRY(stream->dispatch(dispatch));

  for (const StorageRegion &region : regions)
    touch(region, /*overwritesAll=*/false);
  if (isWritten(toRecord))
    record->lastWritePhase = phase;
  if (open->parked.empty() || open->parked.back() != owner)
    open->parked.push_back(owner);
  ++open->dispatches;
  ++statistics.dispatches;
  return endCommand(lock, raiseToTraffic(work, regions));
}

Result<void> Timeline::copy(Lock &lock, StorageRegion source,
                            StorageRegion destination) {
  StorageRegion regions[] = {source, destination};
  if (record)
    MULTIRAMP_TRY(open->checks.add(record, pool));
  MULTIRAMP_TRY(orderAfterConflicts(regions, /*hasConflict=*/false));
  MULTIRAMP_TRY(stream->copy(source.getRange(), destination.getRange()));
  touch(source, /*overwritesAll=*/false);
  touch(destination, destination.isWhole());
  return endCommand(lock, raiseToTraffic(1, regions));
}

//===----------------------------------------------------------------------===//
// Submitting and settling
//===----------------------------------------------------------------------===//

std::shared_ptr<Batch> Timeline::mark(bool isTimed) {
  std::shared_ptr<Batch> batch = std::exchange(
      open, std::make_shared<Batch>(Batch{this, open->epoch + 1}));
  open->touches.reserve(batch->touches.size());
  if (Result<void> copied = batch->checks.copyToHost(*stream); !copied)
    batch->failure = copied.error();
  if (auto submission = stream->submit(isTimed))
    batch->submission = *std::move(submission);
  else
    batch->failure = submission.error();
  if (batch->failure)
    checkPages.dropPage();
  statistics.submits += batch->dispatches > 0;
  ++phase;
  inFlight.push_back(batch);
  return batch;
}

Result<void> Timeline::flush() {
  if (open->commands == 0 && open->dependencies.empty())
    return {};
  poll();
  if (std::shared_ptr<Batch> batch = mark(/*isTimed=*/false); batch->failure)
    return *batch->failure;
  return {};
}

/// Marks what the batch writes: all of it if the batch failed, and otherwise
/// what a failed call writes and what is computed from marked inputs.
void Timeline::spreadFailures(const Batch &batch) {
  for (auto begin = batch.touches.begin(), end = begin;
       begin != batch.touches.end(); begin = end) {
    std::optional<Error> cause = batch.failure;
    for (; end != batch.touches.end() && end->command == begin->command;
         ++end) {
      if (end->isNewlyLeased)
        end->storage->setFailure({});
      if (!cause && isRead(end->access))
        cause = end->storage->failure;
    }
    if (!cause && begin->record)
      cause = begin->record->failure;
    for (const Batch::Touch &touch : std::span(begin, end))
      if (isWritten(touch.access) && (cause || touch.overwritesAll))
        touch.storage->setFailure(cause);
    if (cause && !firstFailure) {
      firstFailure = cause;
      isFirstFailureInCall = record && begin->record == record.get();
    }
  }
}

/// Frees the list's memory too, which `clear` and `= {}` keep.
template <typename T>
static void release(std::vector<T> &list) {
  list = std::vector<T>();
}

void Timeline::settleOldest(const Result<void> &outcome) {
  std::shared_ptr<Batch> batch = std::move(inFlight.front());
  inFlight.pop_front();
  if (!outcome)
    batch->failure = outcome.error();
  if (batch->failure)
    checkPages.dropPage();
  else
    batch->checks.readFailures();
  if (!firstFailure) {
    firstFailure = batch->failure;
    isFirstFailureInCall = false;
  }
  spreadFailures(*batch);
  batch->failure = firstFailure;

  for (const Batch::Touch &touch : batch->touches) {
    PendingUse *use = touch.storage ? findUse(*touch.storage) : nullptr;
    if (use && use->lastWrite == batch->epoch)
      use->lastWrite = 0;
    if (use && use->lastUse == batch->epoch)
      touch.storage->uses.erase(touch.storage->uses.begin() +
                                (use - touch.storage->uses.data()));
  }
  // An event may hold the batch for long.
  batch->timeline = nullptr;
  release(batch->touches);
  batch->checks = {};
  release(batch->parked);
  release(batch->dependencies);
}

static Result<void> waitForSubmission(const Batch &batch) {
  return batch.submission ? batch.submission->wait() : Result<void>();
}

void Timeline::pollThrough(uint64_t epoch) {
  auto isSettled = [](const std::shared_ptr<Batch> &batch) {
    return !batch->timeline;
  };
  while (!inFlight.empty() && inFlight.front()->epoch <= epoch) {
    Batch &batch = *inFlight.front();
    if (batch.submission && !batch.submission->isDone())
      return;
    for (const std::shared_ptr<Batch> &dependency : batch.dependencies)
      if (dependency->timeline)
        dependency->timeline->pollThrough(dependency->epoch);
    if (!std::ranges::all_of(batch.dependencies, isSettled))
      return;
    settleOldest(waitForSubmission(batch));
  }
}

void Timeline::settleThrough(Lock &lock, uint64_t epoch) {
  // The queue may be destroyed while the mutex is released.
  std::shared_ptr<Timeline> self = shared_from_this();
  if (epoch == open->epoch)
    (void)flush(); // A failure stays with the batch.
  while (!inFlight.empty() && inFlight.front()->epoch <= epoch) {
    std::shared_ptr<Batch> batch = inFlight.front();
    for (const std::shared_ptr<Batch> &dependency :
         std::vector(batch->dependencies))
      awaitBatch(lock, *dependency);
    lock.unlock();
    Result<void> outcome = waitForSubmission(*batch);
    lock.lock();
    if (batch->timeline)
      settleOldest(outcome);
  }
}

Result<void> Timeline::sync(Lock &lock) {
  settleAll(lock);
  if (std::optional<Error> failure = std::exchange(firstFailure, {}))
    return *failure;
  return {};
}

void awaitBatch(Lock &lock, const Batch &batch) {
  if (batch.timeline)
    batch.timeline->settleThrough(lock, batch.epoch);
}

void awaitHostAccess(Lock &lock, DeviceStorage &storage, Access access) {
  // Waiting changes `storage.uses`.
  std::vector<std::pair<std::shared_ptr<Timeline>, uint64_t>> conflicts;
  for (const PendingUse &use : storage.uses)
    if (uint64_t epoch = use.getLastConflict(access))
      conflicts.emplace_back(use.timeline->shared_from_this(), epoch);
  for (const auto &[timeline, epoch] : conflicts)
    timeline->settleThrough(lock, epoch);
}

} // namespace multiramp::runtime
