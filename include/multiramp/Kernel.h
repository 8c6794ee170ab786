// An artifact that is loaded on a device.

#ifndef MULTIRAMP_KERNEL_H
#define MULTIRAMP_KERNEL_H

#include "multiramp/Artifact.h"
#include "multiramp/DeviceInfo.h"
#include "multiramp/Result.h"

#include <cstdint>
#include <limits>
#include <memory>

namespace multiramp {

namespace runtime {
struct Handles;
struct LoadedKernel;
} // namespace runtime

/// A shared, immutable handle, which any thread may use. The code is freed once
/// the last handle is destroyed and pending work has run.
class Kernel {
public:
  /// An empty handle, which every operation refuses.
  Kernel() = default;
  explicit operator bool() const { return state != nullptr; }

  const Artifact &getArtifact() const;
  const Signature &getSignature() const { return getArtifact().signature; }

  /// The maximum number of work-items in one group of this hand-scheduled
  /// kernel.
  Result<int64_t> getMaxGroupItems() const;
  /// Returns a good group size for a launch of `items`, with at most `bound`
  /// work-items in a group. If the kernel has a fixed group size, returns that.
  Result<Size3> getRecommendedGroupSize(
      Size3 items, int64_t bound = std::numeric_limits<int64_t>::max()) const;

private:
  friend struct runtime::Handles;
  std::shared_ptr<const runtime::LoadedKernel> state;
};

} // namespace multiramp

#endif // MULTIRAMP_KERNEL_H
