#include "lib/Runtime/Common/CheckRecords.h"

#include "lib/Runtime/Common/Handles.h"
#include "lib/Support/Errors.h"

#include <cstring>

namespace multiramp::runtime {

using backend::MemoryKind;

static constexpr int64_t kRecordBytes = sizeof(CheckRecordLayout);
static constexpr int64_t kPageBytes = 256 * kRecordBytes;

std::optional<Error> readCheckRecord(const CheckRecordLayout &contents,
                                     const Artifact &artifact) {
  if (contents.site == 0)
    return {};
  if (contents.site > artifact.checkMessages.size())
    return makeError("the record of the checks of '{}' is damaged",
                     artifact.entry);
  return makeCheckError(artifact.checkMessages[contents.site - 1],
                        contents.values);
}

/// Goes to the pool directly, since the device's mutex is held.
static Result<std::shared_ptr<DeviceStorage>> allocatePage(MemoryPool &pool,
                                                           MemoryKind kind) {
  int64_t capacity = MemoryPool::getCapacityFor(kPageBytes);
  if (std::optional<PoolBlock> pooled = pool.reuse(capacity, kind))
    return std::make_shared<DeviceStorage>(*std::move(pooled), kPageBytes,
                                           &pool);
  MULTIRAMP_LET(fresh, pool.allocate(capacity, kind));
  return std::make_shared<DeviceStorage>(std::move(fresh), kPageBytes, &pool);
}

static Result<void> copy(backend::Stream &stream, DeviceStorage &source,
                         DeviceStorage &destination, ByteRange bytes) {
  return stream.copy(StorageRegion{&source, bytes}.getRange(),
                     StorageRegion{&destination, bytes}.getRange());
}

Result<void> BatchChecks::add(const std::shared_ptr<CheckRecord> &record,
                              MemoryPool &pool) {
  if (pages.empty() || pages.back().records.back()->page != record->page) {
    MULTIRAMP_LET(staging, allocatePage(pool, MemoryKind::Staging));
    pages.push_back({staging, {record}});
  } else if (pages.back().records.back() != record) {
    pages.back().records.push_back(record);
  }
  return {};
}

Result<void> BatchChecks::copyToHost(backend::Stream &stream) const {
  if (!pages.empty())
    stream.barrier();
  for (const auto &[staging, records] : pages)
    MULTIRAMP_TRY(
        copy(stream, *records.front()->page, *staging,
             {records.front()->offset, records.back()->offset + kRecordBytes}));
  return {};
}

void BatchChecks::readFailures() const {
  for (const auto &[staging, records] : pages)
    for (const std::shared_ptr<CheckRecord> &record : records) {
      CheckRecordLayout contents;
      std::memcpy(&contents, staging->hostPointer + record->offset,
                  sizeof contents);
      record->failure = readCheckRecord(contents, record->kernel->artifact);
    }
}

Result<std::shared_ptr<DeviceStorage>>
CheckPages::addPage(MemoryPool &pool, backend::Stream &stream) {
  MULTIRAMP_LET(fresh, allocatePage(pool, MemoryKind::Device));
  std::shared_ptr<DeviceStorage> zeros;
  if (fresh->hostPointer) {
    std::memset(fresh->hostPointer, 0, kPageBytes);
  } else {
    MULTIRAMP_LET(staging, allocatePage(pool, MemoryKind::Staging));
    std::memset(staging->hostPointer, 0, kPageBytes);
    MULTIRAMP_TRY(copy(stream, *staging, *fresh, {0, kPageBytes}));
    stream.barrier();
    zeros = staging;
  }
  page = fresh;
  nextOffset = 0;
  return zeros;
}

std::shared_ptr<CheckRecord> CheckPages::take() {
  auto record = std::make_shared<CheckRecord>(CheckRecord{page, nextOffset});
  nextOffset += kRecordBytes;
  return record;
}

} // namespace multiramp::runtime
