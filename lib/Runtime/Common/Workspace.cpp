#include "lib/Runtime/Common/Workspace.h"

#include "lib/Support/Errors.h"

#include <algorithm>

namespace multiramp::runtime {

Result<std::shared_ptr<DeviceStorage>> Workspace::take(int64_t bytes) {
  std::erase_if(idle, [](const auto &s) { return s->hasFailure.load(); });
  // Small requests share a size, and a large storage waits for a large one.
  constexpr int64_t slack = 64 << 10;
  auto best = idle.end();
  for (auto storage = idle.begin(); storage != idle.end(); ++storage) {
    int64_t capacity = (*storage)->allocation.capacity;
    if (0 <= bytes && bytes <= capacity && (capacity - slack) / 2 <= bytes &&
        (best == idle.end() || capacity < (*best)->allocation.capacity))
      best = storage;
  }
  if (best != idle.end()) {
    std::shared_ptr<DeviceStorage> storage = std::move(*best);
    idle.erase(best);
    storage->bytes = std::max(storage->bytes, bytes);
    return storage;
  }
  if (Result<std::shared_ptr<DeviceStorage>> fresh = device.allocate(bytes);
      fresh || idle.empty())
    return fresh;
  idle.clear();
  return device.allocate(bytes);
}

Result<std::shared_ptr<DeviceStorage>> Workspace::lease(int64_t bytes) {
  MULTIRAMP_LET(storage, take(bytes));
  storage->isNewlyLeased = true;
  auto giveBack = [this, storage](const void *) {
    idle.push_back(storage);
    shrink(INT64_MAX);
  };
  return std::shared_ptr<DeviceStorage>(
      std::shared_ptr<void>(nullptr, giveBack), storage.get());
}

void Workspace::shrink(int64_t maxBytes) {
  auto kept = idle.end();
  for (int64_t bytes = 0; kept != idle.begin(); --kept) {
    bytes += kept[-1]->allocation.capacity;
    if (bytes > maxBytes || idle.end() - kept == kMaxIdleStorages)
      break;
  }
  idle.erase(idle.begin(), kept);
}

} // namespace multiramp::runtime
