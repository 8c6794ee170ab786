// Starts a GPU's driver once, and keeps the outcome.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_DRIVERSTART_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_DRIVERSTART_H

#include "lib/Support/Errors.h"
#include "lib/Support/Fork.h"

namespace multiramp::runtime {

/// A driver has threads and kernel objects that `fork` does not copy, so only
/// the process that started it may use it. Any thread may use this.
template <typename T>
class DriverStart {
public:
  /// What `start` gave at the first call.
  template <typename Start>
  Result<T> get(std::string_view backend, const Start &start) {
    // A child must not wait for the mutex, whose owner it may lack.
    uint32_t current = processGeneration, first = 0;
    if (!owner.compare_exchange_strong(first, current) && first != current &&
        !hasFailed)
      return makeError("the {} driver was started before this process was "
                       "forked, and a driver does not survive fork",
                       backend);
    if (!hasFailed) {
      std::lock_guard lock(mutex);
      if (!outcome)
        outcome = start();
      hasFailed = !*outcome;
    }
    return *outcome;
  }

private:
  /// The generation of the process that called first, or 0.
  std::atomic<uint32_t> owner = 0;
  std::atomic<bool> hasFailed = false;
  std::mutex mutex;
  std::optional<Result<T>> outcome;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_DRIVERSTART_H
