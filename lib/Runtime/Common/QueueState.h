// A queue: takes calls apart into commands, and runs or records those.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_QUEUESTATE_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_QUEUESTATE_H

#include "lib/Runtime/Common/ArrayResults.h"
#include "lib/Runtime/Common/BoundArguments.h"
#include "lib/Runtime/Common/Profile.h"
#include "lib/Runtime/Common/Workspace.h"
#include "lib/Runtime/HostProgram/Interpreter.h"
#include "lib/Runtime/HostProgram/WorkEstimate.h"

namespace multiramp::runtime {

/// A dispatch whose sizes are not yet checked.
struct UncheckedDispatch {
  size_t kernel;
  Size3 groupCount;
  Size3 groupSize;
  const BackendOptions &options;
};

class QueueState {
public:
  static Result<std::shared_ptr<QueueState>>
  create(const std::shared_ptr<DeviceState> &device,
         const QueueOptions &options);
  explicit QueueState(std::shared_ptr<DeviceState> device);
  ~QueueState();

  Result<void> call(const Kernel &kernel, Arguments arguments,
                    Arguments results) {
    const LoadedKernel *loaded = Handles::get(kernel).get();
    if (loaded && !loaded->plan.isPlain) [[unlikely]]
      return callWithServices(kernel, arguments, results);
    return callOnDevice(kernel, arguments, results);
  }
  Result<void> launch(const Kernel &kernel, const Grid &grid,
                      Arguments arguments, const BackendOptions &options);

  /// Checks `launch`, and runs or records it with `block` and `regions`. If it
  /// is recorded, its estimate of work also goes to `keptWork`.
  Result<void> dispatch(const Kernel &kernel, const UncheckedDispatch &launch,
                        int64_t *keptWork = nullptr);
  /// Records, with `regions`, what `dispatch` has accepted before.
  Result<void> dispatchAgain(const Kernel &kernel,
                             const host::KeptDispatch &kept);
  /// The regions are of one length, and do not overlap.
  Result<void> copy(StorageRegion source, StorageRegion destination);

  /// These two serve the host program of the current call.
  Result<DeviceStorage *> allocateResult(size_t result);
  void enterNest(int64_t nest);

  const std::shared_ptr<DeviceState> device;
  /// Null on an immediate device, which has `stream` instead.
  std::shared_ptr<Timeline> timeline;
  Workspace workspace;
  ArrayResults arrayResults;
  QueueProfile profile;

  /// The next dispatch. These keep their memory between calls.
  ArgumentBlock block;
  std::vector<StorageRegion> regions;

  int64_t immediateDispatches = 0;

private:
  Result<void> bind(const Kernel &kernel, bool isFunction, Arguments arguments,
                    Arguments results);
  Result<void> callOnDevice(const Kernel &kernel, Arguments arguments,
                            Arguments results) {
    return timeline ? callHostProgram(kernel, arguments, results)
                    : callNative(kernel, arguments, results);
  }
  /// Lets the function allocate results and time its nests.
  Result<void> callWithServices(const Kernel &kernel, Arguments arguments,
                                Arguments results);
  Result<void> callNative(const Kernel &kernel, Arguments arguments,
                          Arguments results);
  Result<void> callHostProgram(const Kernel &kernel, Arguments arguments,
                               Arguments results);
  template <typename Body>
  Result<void> runOnDevice(const Body &body);

  Result<void> dispatchNow(const LoadedKernel &kernel,
                           const UncheckedDispatch &launch);
  Result<void>
  addCheckRecord(const std::shared_ptr<const LoadedKernel> &kernel);
  Result<void> endChecks(const Result<void> &outcome, bool hasHostArrays);
  backend::Dispatch describe(const LoadedKernel &kernel,
                             const UncheckedDispatch &launch) const;
  void spoilOutputs(const Error &cause);
  void waitForWork();
  int64_t countCommands();

  std::unique_ptr<backend::Stream> stream;
  BoundArguments bound;
  std::vector<backend::Range> ranges;
  /// Of the current call, once one of its kernels has needed it.
  const CheckRecord *checkRecord = nullptr;
  host::Registers registers;
  std::vector<host::WorkInterval> intervals;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_QUEUESTATE_H
