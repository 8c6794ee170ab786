// A queue's memory for temporaries.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_WORKSPACE_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_WORKSPACE_H

#include "lib/Runtime/Common/DeviceState.h"

namespace multiramp::runtime {

/// Unlike the pool, it hands memory out again while work on it is pending,
/// since the queue orders the new use after the old.
class Workspace {
public:
  explicit Workspace(DeviceState &device) : device(device) {}

  /// The storage comes back when the last copy of the result is dropped.
  Result<std::shared_ptr<DeviceStorage>> lease(int64_t bytes);
  /// Drops what is too much to keep between calls.
  void trim() { shrink(kMaxIdleBytes); }

private:
  static constexpr size_t kMaxIdleStorages = 16;
  static constexpr int64_t kMaxIdleBytes = int64_t{64} << 20;

  Result<std::shared_ptr<DeviceStorage>> take(int64_t bytes);
  void shrink(int64_t maxBytes);

  DeviceState &device;
  /// Oldest first.
  std::vector<std::shared_ptr<DeviceStorage>> idle;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_WORKSPACE_H
