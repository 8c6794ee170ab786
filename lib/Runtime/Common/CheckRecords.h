// How a check that fails in a GPU kernel reaches the host.
//
// Each call has a record in a zeroed page of device memory. A batch ends by
// copying the records that it used to staging memory, and reads them when it
// settles. So a check adds no wait, and independent calls share no record.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_CHECKRECORDS_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_CHECKRECORDS_H

#include "lib/Runtime/Artifact/CheckRecordLayout.h"
#include "lib/Runtime/Common/Storage.h"

namespace multiramp::runtime {

struct LoadedKernel;

/// The failure that `contents` hold, if any.
std::optional<Error> readCheckRecord(const CheckRecordLayout &contents,
                                     const Artifact &artifact);

/// The record of one call. The device's mutex guards it.
struct CheckRecord {
  uint64_t getAddress() const { return page->address + offset; }

  std::shared_ptr<DeviceStorage> page;
  int64_t offset = 0;
  std::shared_ptr<const LoadedKernel> kernel;
  /// What a failure spoils. These are valid only during the call.
  std::vector<DeviceStorage *> outputs;
  /// Of the last batch with a command of the call.
  uint64_t lastEpoch = 0;
  /// Of the last kernel that may have written the record.
  uint64_t lastWritePhase = 0;
  /// Set when a batch settles.
  std::optional<Error> failure;
};

/// The records that the commands of one batch use.
class BatchChecks {
public:
  /// Adding the last record again does nothing.
  Result<void> add(const std::shared_ptr<CheckRecord> &record,
                   MemoryPool &pool);
  /// Records the copies that end the batch.
  Result<void> copyToHost(backend::Stream &stream) const;
  /// Sets the `failure` of each record. The batch must have run.
  void readFailures() const;

private:
  struct PageCopy {
    std::shared_ptr<DeviceStorage> staging;
    /// In the order of their offsets.
    std::vector<std::shared_ptr<CheckRecord>> records;
  };
  std::vector<PageCopy> pages;
};

/// Hands out the records of one queue. Each is used once, so a page is cleared
/// only when it is new.
class CheckPages {
public:
  bool needsPage() const { return !page || nextOffset == page->bytes; }
  /// If the page takes a command to clear, returns the source of that copy,
  /// which must live until it has run. Later commands start after the copy.
  Result<std::shared_ptr<DeviceStorage>> addPage(MemoryPool &pool,
                                                 backend::Stream &stream);
  /// For when the command that clears the page may not have run.
  void dropPage() { page.reset(); }
  std::shared_ptr<CheckRecord> take();

private:
  std::shared_ptr<DeviceStorage> page;
  int64_t nextOffset = 0;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_CHECKRECORDS_H
