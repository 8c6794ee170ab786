// What the runtime must know of a SPIR-V module before a driver sees it, since
// drivers check nothing. This is no validator: function bodies are trusted.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_SPIRVSUMMARY_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_SPIRVSUMMARY_H

#include "lib/Runtime/Vulkan/Adapter.h"

#include <array>
#include <map>

namespace multiramp::vulkan {

/// The size of a group along one axis, as a module states it.
struct GroupExtent {
  /// Empty if the module computes it from specialization constants.
  std::optional<int64_t> value;
  /// The specialization constant whose default `value` is, if there is one.
  std::optional<uint32_t> constantId;
};
using GroupExtents = std::array<GroupExtent, 3>;

struct SpirvSummary {
  /// Also checks that `adapter` has what the module declares.
  static Result<SpirvSummary> read(std::string_view code,
                                   const Adapter &adapter);

  std::vector<uint32_t> words;
  /// The compute entry points, with the group size of each.
  std::map<std::string, GroupExtents> entryPoints;
  /// One more than the greatest descriptor set and binding.
  int64_t sets = 0;
  int64_t bindings = 0;
  bool usesSubgroups = false;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_SPIRVSUMMARY_H
