#include "lib/Runtime/Common/QueueState.h"

#include "lib/Runtime/Common/Grid.h"
#include "lib/Runtime/Common/HostArrays.h"
#include "lib/Runtime/Common/UsualArguments.h"
#include "lib/Support/Errors.h"
#include "lib/Support/FloatEnvironment.h"

namespace multiramp::runtime {

QueueState::QueueState(std::shared_ptr<DeviceState> device)
    : device(std::move(device)), workspace(*this->device) {}

Result<std::shared_ptr<QueueState>>
QueueState::create(const std::shared_ptr<DeviceState> &device,
                   const QueueOptions &options) {
  auto queue = shareState(std::make_unique<QueueState>(device), *device);
  if (queue->device->isImmediate) {
    MULTIRAMP_LET(stream,
                  queue->device->backend->createStream(options.backend));
    queue->stream = std::move(stream);
  } else {
    MULTIRAMP_LET(timeline, queue->device->createTimeline(options));
    queue->timeline = timeline;
  }
  return queue;
}

QueueState::~QueueState() { waitForWork(); }

//===----------------------------------------------------------------------===//
// Commands
//===----------------------------------------------------------------------===//

backend::Dispatch QueueState::describe(const LoadedKernel &kernel,
                                       const UncheckedDispatch &launch) const {
  return {*kernel.module,   launch.kernel, launch.groupCount, launch.groupSize,
          block.getBytes(), ranges,        launch.options};
}

Result<void> QueueState::dispatchNow(const LoadedKernel &kernel,
                                     const UncheckedDispatch &launch) {
  // The kernels of an immediate device take host addresses.
  CheckRecordLayout record;
  if (kernel.artifact.kernels[launch.kernel].checkRecordAccess != Access::None)
    block.add(ElementType::I64, reinterpret_cast<uintptr_t>(&record));
  MULTIRAMP_TRY(stream->dispatch(describe(kernel, launch)));
  ++immediateDispatches;
  if (std::optional<Error> failure = readCheckRecord(record, kernel.artifact))
    return *failure;
  return {};
}

/// Needs the device's mutex.
Result<void>
QueueState::addCheckRecord(const std::shared_ptr<const LoadedKernel> &kernel) {
  if (!checkRecord) {
    std::vector<DeviceStorage *> outputs;
    for (const BoundValue &value : bound.getValues())
      if (value.storage && isWritten(value.access))
        outputs.push_back(value.storage);
    for (const ArrayResult &result : arrayResults.getAll())
      if (DeviceStorage *storage = result.getStorage())
        outputs.push_back(storage);
    MULTIRAMP_LET(record, timeline->beginChecks(kernel, std::move(outputs)));
    checkRecord = record;
  }
  // This ends a loop of the host whose kernels no longer do anything.
  if (checkRecord->failure)
    return *checkRecord->failure;
  block.add(ElementType::I64, checkRecord->getAddress());
  return {};
}

/// A failed check takes the place of an error in `outcome`, which it may well
/// have caused.
Result<void> QueueState::endChecks(const Result<void> &outcome,
                                   bool hasHostArrays) {
  // Whoever passes host arrays, and gets no buffer to read, expects no later
  // wait.
  bool isLastChance =
      hasHostArrays &&
      std::ranges::none_of(bound.getValues(), [](const BoundValue &value) {
        return value.storage && !value.host && isWritten(value.access) &&
               value.span.size() > 0;
      });
  Lock lock = device->lock();
  std::optional<Error> failure;
  if (!outcome || isLastChance)
    failure = timeline->takeFailedCheck(lock);
  timeline->endChecks();
  checkRecord = nullptr;
  return failure ? *failure : outcome;
}

Result<void> QueueState::dispatch(const Kernel &kernel,
                                  const UncheckedDispatch &launch,
                                  int64_t *keptWork) {
  const std::shared_ptr<const LoadedKernel> &loaded = Handles::get(kernel);
  MULTIRAMP_LET(hasItems, checkGrid(loaded->artifact.kernels[launch.kernel],
                                    device->info.limits,
                                    loaded->maxGroupItems[launch.kernel],
                                    launch.groupCount, launch.groupSize));
  if (!hasItems)
    return {};
  ranges.clear();
  if (loaded->artifact.kind == EntryKind::External)
    for (const StorageRegion &region : regions)
      ranges.push_back(region.getRange());
  if (!timeline)
    return dispatchNow(*loaded, launch);
  Lock lock = device->lock();
  if (loaded->artifact.kernels[launch.kernel].checkRecordAccess != Access::None)
    MULTIRAMP_TRY(addCheckRecord(loaded));
  int64_t work = loaded->workEstimates[launch.kernel].evaluate(
      launch.groupCount, launch.groupSize, block.getBytes(), intervals);
  if (keptWork)
    *keptWork = work;
  return timeline->dispatch(lock, describe(*loaded, launch), work, regions,
                            loaded);
}

Result<void> QueueState::dispatchAgain(const Kernel &kernel,
                                       const host::KeptDispatch &kept) {
  if (kept.work == 0)
    return {};
  const std::shared_ptr<const LoadedKernel> &loaded = Handles::get(kernel);
  std::span<const std::byte> arguments = kept.block.getBytes();
  Lock lock = device->lock();
  if (loaded->artifact.kernels[kept.kernel].checkRecordAccess != Access::None) {
    block = kept.block;
    MULTIRAMP_TRY(addCheckRecord(loaded));
    arguments = block.getBytes();
  }
  return timeline->dispatch(lock,
                            {*loaded->module,
                             kept.kernel,
                             kept.groupCount,
                             kept.groupSize,
                             arguments,
                             {},
                             BackendOptions()},
                            kept.work, regions, loaded);
}

Result<void> QueueState::copy(StorageRegion source, StorageRegion destination) {
  if (source.bytes.size() == 0)
    return {};
  if (timeline) {
    Lock lock = device->lock();
    return timeline->copy(lock, source, destination);
  }
  MULTIRAMP_TRY(device->checkContents(*source.storage));
  MULTIRAMP_TRY(stream->copy(source.getRange(), destination.getRange()));
  if (destination.storage->hasFailure && destination.isWhole()) {
    Lock lock = device->lock();
    destination.storage->setFailure({});
  }
  return {};
}

Result<DeviceStorage *> QueueState::allocateResult(size_t result) {
  MULTIRAMP_LET(storage, arrayResults[result].createBuffer());
  if (checkRecord) {
    Lock lock = device->lock();
    timeline->addCheckedOutput(storage);
  }
  return storage;
}

/// A failure stays for `sync` to report.
void QueueState::waitForWork() {
  if (!timeline)
    return;
  Lock lock = device->lock();
  timeline->settleAll(lock);
}

void QueueState::enterNest(int64_t nest) {
  waitForWork();
  profile.enterNest(nest);
}

int64_t QueueState::countCommands() {
  return timeline ? timeline->getCommandCount() : immediateDispatches;
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

// Each kind of call sets the floating-point mode first: rounding an argument
// and running a host program depend on it, as a kernel does.

/// Why `kernel` cannot be used on `device` in the way that is asked for.
[[gnu::cold]] static Error describeMisuse(const LoadedKernel *kernel,
                                          const DeviceState &device) {
  MULTIRAMP_TRY(device.checkNotInherited());
  if (!kernel)
    return makeError("the kernel is empty");
  if (kernel->device.get() != &device)
    return wrongDevice("the kernel", *kernel->device, device);
  return makeError("'{}' is a {}", kernel->artifact.entry,
                   kernel->artifact.kind == EntryKind::Function
                       ? "function: call it, without a grid"
                       : "hand-scheduled kernel: launch it on a grid");
}

[[gnu::always_inline]] inline Result<void>
QueueState::bind(const Kernel &kernel, bool isFunction, Arguments arguments,
                 Arguments results) {
  const LoadedKernel *loaded = Handles::get(kernel).get();
  if (!loaded || loaded->device != device || device->isInherited() ||
      isFunction != (loaded->artifact.kind == EntryKind::Function))
    return describeMisuse(loaded, *device);
  return bound.bind(*loaded, arguments, results, block);
}

void QueueState::spoilOutputs(const Error &cause) {
  for (const BoundValue &value : bound.getValues())
    if (value.storage && isWritten(value.access))
      device->spoil(*value.storage, cause);
}

/// Runs `body` with all arrays where the device can reach them. If it fails
/// after queueing a command, the outputs may be half written.
template <typename Body>
Result<void> QueueState::runOnDevice(const Body &body) {
  std::vector<std::shared_ptr<DeviceStorage>> copies;
  if (timeline) {
    MULTIRAMP_LET(storages, copyHostArraysIn(*device, bound.getValues()));
    copies = std::move(storages);
    // The copies have addresses of their own.
    if (!copies.empty())
      bound.pack(block);
  }
  int64_t commandsBefore = countCommands();
  Result<void> outcome = body();
  bool isTorn = !outcome && countCommands() != commandsBefore;
  if (outcome && !copies.empty())
    outcome = copyHostArraysOut(*device, bound.getValues());
  if (checkRecord)
    outcome = endChecks(outcome, !copies.empty());
  if (isTorn)
    spoilOutputs(outcome.error());
  return outcome;
}

Result<void> QueueState::callNative(const Kernel &kernel, Arguments arguments,
                                    Arguments results) {
  DefaultFloatMode mode;
  MULTIRAMP_TRY(bind(kernel, /*isFunction=*/true, arguments, results));
  if (!Handles::get(kernel)->artifact.profiledNests.empty()) [[unlikely]] {
    cpu::NestTimer *timer = &profile;
    block.add(ElementType::I64, reinterpret_cast<uintptr_t>(timer));
  }
  std::optional<backend::CallFailure> failure = stream->call(
      *Handles::get(kernel)->module, block.getBytes(), immediateDispatches);
  if (!failure)
    return {};
  if (!failure->isRefusal)
    spoilOutputs(failure->error);
  return failure->error;
}

Result<void> QueueState::callHostProgram(const Kernel &kernel,
                                         Arguments arguments,
                                         Arguments results) {
  DefaultFloatMode mode;
  MULTIRAMP_TRY(bind(kernel, /*isFunction=*/true, arguments, results));
  const LoadedKernel &loaded = *Handles::get(kernel);
  if (!loaded.hostProgram)
    return makeError("the artifact has no host program, which {} needs",
                     device->info.name);
  Result<void> outcome = runOnDevice([&] {
    Result<void> ran = host::run(kernel, bound.getValues(), *this, registers);
    // The last nest is not charged for copying host arrays back.
    if (!loaded.artifact.profiledNests.empty()) {
      waitForWork();
      profile.endCall();
    }
    return ran;
  });
  workspace.trim();
  return outcome;
}

Result<void> QueueState::callWithServices(const Kernel &kernel,
                                          Arguments arguments,
                                          Arguments results) {
  const LoadedKernel &loaded = *Handles::get(kernel);
  // Binding refuses such a call.
  if (results.size() != loaded.artifact.signature.results.size())
    return callOnDevice(kernel, arguments, results);
  MULTIRAMP_LET(places, arrayResults.begin(loaded, results));
  profile.beginCall(loaded.artifact);
  Result<void> outcome = callOnDevice(kernel, arguments, places);
  profile.endCall();
  return arrayResults.end(std::move(outcome));
}

/// The group count and the group size of `grid`.
static Result<std::pair<Size3, Size3>> resolve(const Grid &grid,
                                               const Kernel &kernel) {
  if (grid.countsGroups && !grid.groupSize)
    return makeError("a grid of groups needs a group size");
  if (grid.countsGroups)
    return std::pair(grid.extent, *grid.groupSize);
  MULTIRAMP_TRY(checkNotNegative("number of work-items", grid.extent));
  MULTIRAMP_LET(size, grid.groupSize
                          ? Result<Size3>(*grid.groupSize)
                          : kernel.getRecommendedGroupSize(grid.extent));
  Size3 count;
  for (size_t axis = 0; axis < 3; ++axis)
    if (size[axis] > 0)
      count[axis] = grid.extent[axis] / size[axis] +
                    (grid.extent[axis] % size[axis] != 0);
  return std::pair(count, size);
}

Result<void> QueueState::launch(const Kernel &kernel, const Grid &grid,
                                Arguments arguments,
                                const BackendOptions &options) {
  DefaultFloatMode mode;
  MULTIRAMP_TRY(bind(kernel, /*isFunction=*/false, arguments, {}));
  MULTIRAMP_LET(sizes, resolve(grid, kernel));
  return runOnDevice([&] {
    regions.clear();
    for (const BoundValue &value : bound.getValues())
      if (value.isArray && timeline)
        regions.push_back(value.getRegion());
    return dispatch(kernel, {0, sizes.first, sizes.second, options});
  });
}

} // namespace multiramp::runtime
