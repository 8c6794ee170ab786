#include "lib/Runtime/Common/DeviceState.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"

#include <cstring>

namespace multiramp::runtime {

using backend::MemoryKind;

DeviceState::DeviceState(std::unique_ptr<backend::Backend> backend,
                         const DeviceOptions &options)
    : backend(std::move(backend)), info(this->backend->getInfo()),
      isImmediate(this->backend->isImmediate()),
      pool(*this->backend, options.maxPooledBytes) {}

DeviceState::~DeviceState() {
  Lock held = lock();
  if (transfers)
    transfers->settleAll(held);
}

Error DeviceState::describeInherited() const {
  return makeError("device {}:{} was opened before this process was forked, "
                   "and a GPU does not survive fork",
                   info.backend, info.index);
}

Result<std::shared_ptr<Timeline>>
DeviceState::createTimeline(const QueueOptions &options) {
  MULTIRAMP_LET(stream, backend->createStream(options.backend));
  auto timeline = std::make_shared<Timeline>(std::move(stream), options, pool);
  Lock held = lock();
  std::erase_if(timelines, [](const auto &weak) { return weak.expired(); });
  timelines.push_back(timeline);
  return timeline;
}

std::vector<std::shared_ptr<Timeline>> DeviceState::getTimelines(Lock &) {
  std::vector<std::shared_ptr<Timeline>> live;
  for (const std::weak_ptr<Timeline> &weak : timelines)
    if (std::shared_ptr<Timeline> timeline = weak.lock())
      live.push_back(std::move(timeline));
  return live;
}

Result<Timeline *> DeviceState::getTransfers() {
  if (Lock held = lock(); transfers)
    return transfers.get();
  MULTIRAMP_LET(timeline, createTimeline({}));
  Lock held = lock();
  if (!transfers)
    transfers = timeline;
  return transfers.get();
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Tries the cheapest source first: the pool, the batches that have run, the
/// back end, and the back end again once all that is parked has been freed.
Result<PoolBlock> DeviceState::takeMemory(int64_t capacity, MemoryKind kind) {
  if (std::optional<PoolBlock> pooled = pool.reuse(capacity, kind))
    return *std::move(pooled);
  Lock held = lock();
  for (const std::shared_ptr<Timeline> &timeline : getTimelines(held))
    timeline->poll();
  held.unlock();
  if (std::optional<PoolBlock> pooled = pool.reuse(capacity, kind))
    return *std::move(pooled);

  if (Result<PoolBlock> fresh = pool.allocate(capacity, kind))
    return fresh;
  held.lock();
  for (const std::shared_ptr<Timeline> &timeline : getTimelines(held))
    timeline->settleAll(held);
  held.unlock();
  pool.clear();
  return pool.allocate(capacity, kind);
}

Result<std::shared_ptr<DeviceStorage>> DeviceState::allocate(int64_t bytes,
                                                             MemoryKind kind) {
  int64_t limit = info.limits.maxBufferBytes / 16 * 16;
  if (bytes < 0)
    return makeError("cannot allocate a negative or overflowing size");
  if (bytes > limit || bytes > INT64_MAX / 2)
    return makeError("cannot allocate {} bytes: the device's limit for one "
                     "buffer is {}",
                     bytes, limit);
  Result<PoolBlock> allocation =
      takeMemory(std::min(MemoryPool::getCapacityFor(bytes), limit), kind);
  if (!allocation)
    return makeError("cannot allocate {} bytes: {}", bytes,
                     allocation.error().message);
  return std::make_shared<DeviceStorage>(*std::move(allocation), bytes, &pool);
}

Result<std::shared_ptr<DeviceStorage>>
DeviceState::stage(std::span<const std::byte> bytes) {
  MULTIRAMP_LET(staging, allocate(bytes.size(), MemoryKind::Staging));
  std::memcpy(staging->hostPointer, bytes.data(), bytes.size());
  return staging;
}

//===----------------------------------------------------------------------===//
// Host access
//===----------------------------------------------------------------------===//

Result<void> DeviceState::checkContents(DeviceStorage &storage) {
  if (!storage.hasFailure)
    return {};
  Lock held = lock();
  if (storage.failure)
    return describeSpoiled(*storage.failure);
  return {};
}

Result<void> DeviceState::awaitIdle(DeviceStorage &storage) {
  Lock held = lock();
  awaitHostAccess(held, storage, Access::Write);
  if (storage.failure)
    return describeSpoiled(*storage.failure);
  return backend->checkNotLost();
}

void DeviceState::spoil(DeviceStorage &storage, const Error &cause) {
  Lock held = lock();
  awaitHostAccess(held, storage, Access::Write);
  storage.setFailure(cause);
}

Result<HostView> DeviceState::read(DeviceStorage &storage, ByteRange bytes) {
  if (storage.hostPointer) {
    Lock held = lock();
    awaitHostAccess(held, storage, Access::Read);
    if (storage.failure)
      return describeSpoiled(*storage.failure);
    MULTIRAMP_TRY(backend->checkNotLost());
    return HostView{storage.hostPointer + bytes.begin};
  }
  ByteRange all{0, bytes.size()};
  MULTIRAMP_LET(staging, allocate(bytes.size(), MemoryKind::Staging));
  MULTIRAMP_LET(timeline, getTransfers());
  Lock held = lock();
  MULTIRAMP_TRY(timeline->copy(held, {&storage, bytes, Access::Read},
                               {staging.get(), all, Access::Write}));
  held.unlock();
  MULTIRAMP_LET(view, read(*staging, all));
  return HostView{view.data, staging};
}

static void scatter(const LayoutView &shape, const std::byte *elements,
                    std::byte *first) {
  shape.forEachRun([&](ByteRange run, int64_t position) {
    std::memcpy(first + run.begin, elements + position, run.size());
  });
}

Result<void> DeviceState::writeStaged(DeviceStorage &storage, int64_t offset,
                                      const LayoutView &shape,
                                      std::span<const std::byte> elements) {
  MULTIRAMP_LET(staging, stage(elements));
  MULTIRAMP_LET(timeline, getTransfers());
  Lock held = lock();
  Result<void> outcome;
  int64_t commandsBefore = timeline->getCommandCount();
  shape.forEachRun([&](ByteRange run, int64_t position) {
    ByteRange source{position, position + run.size()};
    if (outcome)
      outcome = timeline->copy(held, {staging.get(), source, Access::Read},
                               {&storage, run.shift(offset), Access::Write});
  });
  bool isTorn = !outcome && timeline->getCommandCount() != commandsBefore;
  held.unlock();
  if (isTorn)
    spoil(storage, outcome.error());
  return outcome;
}

Result<void> DeviceState::write(DeviceStorage &storage, int64_t offset,
                                const LayoutView &shape,
                                std::span<const std::byte> elements) {
  if (elements.empty())
    return {};
  if (shape.isRowMajor())
    return write(storage, offset, elements);
  if (shape.fillsItsSpan()) {
    // One transfer, of the elements in the order in which they lie.
    ByteRange span = *shape.measure();
    std::vector<std::byte> arranged(elements.size());
    scatter(shape, elements.data(), arranged.data() - span.begin);
    return write(storage, offset + span.begin, arranged);
  }
  if (!storage.hostPointer)
    return writeStaged(storage, offset, shape, elements);
  Lock held = lock();
  awaitHostAccess(held, storage, Access::Write);
  held.unlock();
  scatter(shape, elements.data(), storage.hostPointer + offset);
  return {};
}

Result<void> DeviceState::write(DeviceStorage &storage, int64_t offset,
                                std::span<const std::byte> bytes) {
  int64_t size = std::ssize(bytes), stride = 1;
  if (size == 0)
    return {};
  if (!storage.hostPointer)
    return writeStaged(storage, offset,
                       {ElementType::I8, {&size, 1}, {&stride, 1}}, bytes);
  Lock held = lock();
  awaitHostAccess(held, storage, Access::Write);
  if (size == storage.bytes)
    storage.setFailure({});
  held.unlock();
  std::memcpy(storage.hostPointer + offset, bytes.data(), size);
  return {};
}

Error wrongDevice(std::string_view what, const DeviceState &owner,
                  const DeviceState &device) {
  bool isSameName = owner.info.backend == device.info.backend &&
                    owner.info.index == device.info.index;
  return makeError("{} belongs to {} {}:{}, but the queue is on {}:{}", what,
                   isSameName ? "another opening of device" : "device",
                   owner.info.backend, owner.info.index, device.info.backend,
                   device.info.index);
}

} // namespace multiramp::runtime
