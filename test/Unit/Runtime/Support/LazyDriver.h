// A back end built on the public headers alone, with only the required methods.
// It runs CPU kernels as late, and in as bad an order, as the contract allows:
// a batch runs when it is waited for, and the commands between two barriers run
// backwards. So a missing wait or barrier gives a wrong result.

#ifndef MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_LAZYDRIVER_H
#define MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_LAZYDRIVER_H

#include "multiramp/Backend.h"

#include <atomic>
#include <mutex>

namespace multiramp::test {

/// What a test can see and set. Options named "note" are accepted and logged.
struct LazyControls {
  /// Returns the log and clears it. It has `D` for a dispatch, `C` for a copy,
  /// `|` for a barrier, `S` for a submit and `W` for a batch that ran.
  std::string takeLog();
  void log(std::string_view entry);

  bool isStaged = false;
  int64_t memoryLimit = INT64_MAX;
  std::atomic<bool> failsNextSubmit = false;
  std::atomic<bool> failsNextRun = false;
  std::atomic<int64_t> liveBytes = 0;
  std::atomic<int64_t> liveModules = 0;

private:
  std::mutex mutex;
  std::string entries;
};

class LazyDriver : public backend::Driver {
public:
  Result<std::vector<DeviceInfo>> listDevices() override;
  Result<std::unique_ptr<backend::Backend>>
  open(unsigned index, const DeviceOptions &options) override;

  const std::shared_ptr<LazyControls> controls =
      std::make_shared<LazyControls>();
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_LAZYDRIVER_H
