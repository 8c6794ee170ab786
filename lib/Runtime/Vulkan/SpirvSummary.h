// What the runtime must know of a SPIR-V module before a driver sees it, since
// drivers check nothing. This is no validator: function bodies are trusted.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_SPIRVSUMMARY_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_SPIRVSUMMARY_H

#include "lib/Runtime/Vulkan/Adapter.h"

#include <array>
#include <map>

namespace multiramp::vulkan {

struct SpirvSummary {
  /// Also checks that `adapter` has what the module declares.
  static Result<SpirvSummary> read(std::string_view code,
                                   const Adapter &adapter);

  std::vector<uint32_t> words;
  /// The compute entry points, with the local size that each states, if any.
  std::map<std::string, std::optional<Size3>> entryPoints;
  /// Whether specialization constants 0, 1 and 2 exist.
  std::array<bool, 3> hasSizeConstant = {};
  /// One more than the greatest descriptor set and binding.
  int64_t sets = 0;
  int64_t bindings = 0;
  bool usesSubgroups = false;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_SPIRVSUMMARY_H
