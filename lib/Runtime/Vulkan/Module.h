// A shader module and its pipelines.
//
// Our own kernels take, as push constants, the address of a fault word or 0,
// and then the argument block if it fits, or else its address. Specialization
// constants 0 to 2 are the group size, and 3 is their product: the kernel runs
// as one row of that length, so that only the last sub-group can be partial.
// Constant 4 is 1 on lavapipe, whose faults the kernel then works round.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_MODULE_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_MODULE_H

#include "lib/Runtime/Vulkan/Context.h"
#include "lib/Runtime/Vulkan/SpirvSummary.h"
#include "multiramp/Backend.h"

namespace multiramp::vulkan {

/// What every device has.
inline constexpr size_t kPushBytes = 128;
inline constexpr size_t kMaxPushedBlockBytes = kPushBytes - 8;
inline constexpr size_t kMaxBlockBytes = 32 << 10;
/// Of an external kernel.
inline constexpr uint32_t kMaxDescriptors = 256;

class Module : public backend::Module {
public:
  static Result<std::unique_ptr<backend::Module>>
  load(Context &context, const Artifact &artifact);
  Module(Context &context, const Artifact &artifact, SpirvSummary summary);

  std::optional<int64_t> getMaxGroupItems(size_t kernel) const override;

  bool isExternal() const { return artifact.kind == EntryKind::External; }
  /// Built on first use.
  Result<VkPipeline> getPipeline(size_t kernel, Size3 groupSize) const;

  /// Where a scalar of an external kernel lies in the block, and where in the
  /// push constants.
  struct PushedScalar {
    size_t from;
    size_t to;
    size_t bytes;
  };

  const Artifact &artifact;
  /// Of an external kernel that has buffers.
  Owned<VkDescriptorSetLayout> setLayout;
  Owned<VkPipelineLayout> layout;
  std::vector<PushedScalar> scalars;
  size_t scalarBytes = 0;

private:
  struct Variant {
    Size3 groupSize;
    Owned<VkPipeline> pipeline;
  };

  Result<void> checkKernel(const GridKernel &kernel) const;
  Result<void> checkExternalGroupSize(Size3 size) const;
  Result<uint32_t> placeExternalParameters();
  Result<void> createLayouts(uint32_t descriptors);
  Result<void> createShader();
  bool requiresSubgroupWidth() const;
  Result<Owned<VkPipeline>> build(const GridKernel &kernel, Size3 size) const;

  Context &context;
  SpirvSummary summary;
  Owned<VkShaderModule> shader;
  mutable std::mutex mutex;
  /// For each kernel.
  mutable std::vector<std::vector<Variant>> variants;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_MODULE_H
