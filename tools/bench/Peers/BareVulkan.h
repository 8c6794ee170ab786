#ifndef MULTIRAMP_TOOLS_BENCH_PEERS_BAREVULKAN_H
#define MULTIRAMP_TOOLS_BENCH_PEERS_BAREVULKAN_H

#include "multiramp/Artifact.h"

#include <memory>
#include <span>

namespace multiramp::bench {

/// Dispatches of saxpy, recorded with the fewest Vulkan calls that will do. It
/// is set up by the Vulkan back end's own classes, on a device of its own.
class BareSaxpy {
public:
  /// `artifact` is a hand-scheduled kernel whose one group covers `start`,
  /// which is the first value of both `x` and `y`.
  static Result<std::unique_ptr<BareSaxpy>>
  create(const Artifact &artifact, float a, std::span<const float> start);
  virtual ~BareSaxpy() = default;

  /// Runs what was recorded, if anything, and begins a command buffer.
  virtual Result<void> restart() = 0;
  virtual void record(int dispatches) = 0;
  virtual std::span<const float> getY() const = 0;
};

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_PEERS_BAREVULKAN_H
