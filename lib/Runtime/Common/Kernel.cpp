#include "multiramp/Kernel.h"

#include "lib/Runtime/Common/Grid.h"
#include "lib/Runtime/Common/Handles.h"
#include "lib/Support/Errors.h"

namespace multiramp {

using namespace runtime;

/// Several warps on any GPU, and within the limits of nearly all kernels.
static constexpr int64_t kDefaultGroupItems = 256;

const Artifact &Kernel::getArtifact() const {
  static const Artifact nothing;
  return state ? state->artifact : nothing;
}

Result<int64_t> Kernel::getMaxGroupItems() const {
  if (!state)
    return makeError("the kernel is empty");
  if (state->artifact.kind == EntryKind::Function)
    return makeError("'{}' is a function, which has no group size",
                     state->artifact.entry);
  if (const std::optional<Size3> &fixed = state->artifact.kernels[0].groupSize)
    return fixed->x * fixed->y * fixed->z;
  return state->maxGroupItems[0];
}

Result<Size3> Kernel::getRecommendedGroupSize(Size3 items,
                                              int64_t bound) const {
  MULTIRAMP_LET(most, getMaxGroupItems());
  MULTIRAMP_TRY(checkNotNegative("number of work-items", items));
  const GridKernel &kernel = state->artifact.kernels[0];
  if (bound < (kernel.groupSize ? most : 1))
    return makeError("kernel '{}' has no group of at most {} work-items",
                     kernel.name, bound);
  if (kernel.groupSize)
    return *kernel.groupSize;
  int64_t best =
      state->module->getRecommendedGroupItems(0).value_or(kDefaultGroupItems);
  return fitGroup(items, best, std::min(most, bound),
                  state->device->info.limits);
}

} // namespace multiramp
