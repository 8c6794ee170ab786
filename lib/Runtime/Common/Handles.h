// What each of the public handles points to.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_HANDLES_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_HANDLES_H

#include "lib/Runtime/Common/CallPlan.h"
#include "lib/Runtime/Common/DeviceState.h"
#include "lib/Runtime/HostProgram/Program.h"
#include "lib/Runtime/HostProgram/WorkEstimate.h"

namespace multiramp::runtime {

struct BufferView {
  StorageRegion getRegion(Access access) const {
    return {storage.get(), span.shift(offset), access};
  }

  std::shared_ptr<DeviceState> device;
  std::shared_ptr<DeviceStorage> storage;
  /// Of the first element, in bytes.
  int64_t offset = 0;
  Layout layout;
  /// As `LayoutView::measure` gives it.
  ByteRange span;
};

struct LoadedKernel {
  static inline std::atomic<uint64_t> lastSerial = 0;

  std::shared_ptr<DeviceState> device;
  Artifact artifact;
  std::unique_ptr<backend::Module> module;
  /// For each of `artifact.kernels`.
  std::vector<int64_t> maxGroupItems;
  std::vector<host::WorkEstimate> workEstimates;
  CallPlan plan;
  std::optional<host::Bytecode> hostProgram;
  /// What its scalar registers start as.
  std::vector<uint64_t> firstScalars;
  std::vector<std::shared_ptr<DeviceStorage>> globals;
  /// Unlike its address, this is never another kernel's.
  uint64_t serial = ++lastSerial;
};

struct EventState {
  std::shared_ptr<DeviceState> device;
  /// Null on an immediate device.
  std::shared_ptr<Batch> batch;
  /// When the work was seen to end, if the device has no timer.
  std::optional<std::chrono::steady_clock::time_point> hostTime;
};

/// Owns the state of a public handle. On an inherited GPU the state is never
/// destroyed, since that would wait for work and call the driver.
template <typename State>
std::shared_ptr<State> shareState(std::unique_ptr<State> state,
                                  const DeviceState &device) {
  return {state.release(), [&device](State *owned) {
            if (!device.isInherited())
              delete owned;
          }};
}

/// The runtime's way into the public handles.
struct Handles {
  template <typename Handle>
  static const auto &get(const Handle &handle) {
    return handle.state;
  }
  template <typename Handle, typename State>
  static Handle make(State state) {
    Handle handle;
    const DeviceState &device = *state.device;
    handle.state =
        shareState(std::make_unique<State>(std::move(state)), device);
    return handle;
  }
  static Kernel makeKernel(std::shared_ptr<const LoadedKernel> state) {
    Kernel kernel;
    kernel.state = std::move(state);
    return kernel;
  }
  static Device makeDevice(std::shared_ptr<DeviceState> state) {
    return Device(std::move(state));
  }
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_HANDLES_H
