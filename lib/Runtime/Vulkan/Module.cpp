#include "lib/Runtime/Vulkan/Module.h"

#include "lib/Runtime/Artifact/ArgumentBlock.h"
#include "lib/Runtime/Vulkan/FloatAtomics.h"
#include "lib/Support/Numbers.h"

namespace multiramp::vulkan {

Module::Module(Context &context, const Artifact &artifact, SpirvSummary summary)
    : artifact(artifact), context(context), summary(std::move(summary)),
      variants(artifact.kernels.size()) {}

Result<void> Module::checkKernel(const GridKernel &kernel) const {
  if (!summary.entryPoints.contains(kernel.name))
    return makeError("the SPIR-V module has no compute entry point '{}'",
                     kernel.name);
  if (kernel.argumentBytes > kMaxBlockBytes)
    return makeError("kernel '{}' takes {} bytes of arguments, and the limit "
                     "is {}",
                     kernel.name, kernel.argumentBytes, kMaxBlockBytes);
  return {};
}

/// Returns the number of buffers.
Result<uint32_t> Module::placeExternalParameters() {
  ArgumentBlock block, pushed;
  uint32_t buffers = 0;
  for (const Parameter &parameter : artifact.signature.parameters) {
    block.add(parameter.isBuffer ? ElementType::I64 : parameter.type, 0);
    buffers += parameter.isBuffer;
    if (parameter.isBuffer)
      continue;
    pushed.add(parameter.type, 0);
    size_t bytes = byteSize(parameter.type);
    scalars.push_back({block.getEnd() - bytes, pushed.getEnd() - bytes, bytes});
  }
  scalarBytes = roundUp(pushed.getEnd(), 4);
  if (scalarBytes > kPushBytes)
    return makeError("the scalars of kernel '{}' take {} bytes, and the limit "
                     "of push constants is {}",
                     artifact.entry, scalarBytes, kPushBytes);

  const VkPhysicalDeviceLimits &limits = context.adapter.properties.limits;
  uint32_t most =
      std::min({kMaxDescriptors, limits.maxPerStageDescriptorStorageBuffers,
                limits.maxDescriptorSetStorageBuffers});
  if (buffers > most)
    return makeError("kernel '{}' takes {} buffers, and the device's limit is "
                     "{}",
                     artifact.entry, buffers, most);
  return buffers;
}

Result<void> Module::createLayouts(uint32_t descriptors) {
  if (summary.sets > 1 || summary.bindings > descriptors)
    return makeError("the SPIR-V module has a binding outside set 0, or more "
                     "than the {} buffers of its signature",
                     descriptors);
  std::vector<VkDescriptorSetLayoutBinding> bindings(descriptors);
  for (uint32_t n = 0; n < descriptors; ++n)
    bindings[n] = {n, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                   VK_SHADER_STAGE_COMPUTE_BIT};
  if (descriptors > 0) {
    VkDescriptorSetLayoutCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = descriptors,
        .pBindings = bindings.data()};
    MULTIRAMP_LET(created,
                  MULTIRAMP_VK_CREATE(context, DescriptorSetLayout, info));
    setLayout = std::move(created);
  }
  VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, kPushBytes};
  VkPipelineLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = descriptors > 0,
      .pSetLayouts = &*setLayout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &range};
  MULTIRAMP_LET(created, MULTIRAMP_VK_CREATE(context, PipelineLayout, info));
  layout = std::move(created);
  return {};
}

static Error rejected(const std::string &name, const Error &cause) {
  return makeError("the driver rejected kernel '{}': {}", name, cause.message);
}

Result<void> Module::createShader() {
  std::vector<uint32_t> words = std::move(summary.words);
  if (!isExternal())
    useFloatAtomics(words, context.adapter);
  VkShaderModuleCreateInfo info{.sType =
                                    VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                .codeSize = 4 * words.size(),
                                .pCode = words.data()};
  Result<Owned<VkShaderModule>> created =
      MULTIRAMP_VK_CREATE(context, ShaderModule, info);
  if (!created)
    return rejected(artifact.entry, created.error());
  shader = *std::move(created);
  return {};
}

Result<std::unique_ptr<backend::Module>>
Module::load(Context &context, const Artifact &artifact) {
  MULTIRAMP_TRY(context.checkNotLost());
  // A function that only computes on the host has no code.
  if (artifact.kernels.empty())
    return std::make_unique<backend::Module>();
  MULTIRAMP_LET(summary, SpirvSummary::read(artifact.code, context.adapter));
  auto module = std::make_unique<Module>(context, artifact, std::move(summary));
  for (const GridKernel &kernel : artifact.kernels)
    MULTIRAMP_TRY(module->checkKernel(kernel));
  MULTIRAMP_LET(descriptors, module->isExternal()
                                 ? module->placeExternalParameters()
                                 : Result<uint32_t>(0));
  MULTIRAMP_TRY(module->createLayouts(descriptors));
  MULTIRAMP_TRY(module->createShader());
  for (size_t n = 0; n < artifact.kernels.size(); ++n) {
    std::optional<Size3> size = artifact.kernels[n].groupSize;
    if (size && size->x * size->y * size->z <=
                    module->getMaxGroupItems(n).value_or(INT64_MAX))
      MULTIRAMP_TRY(module->getPipeline(n, *size));
  }
  return {std::move(module)};
}

bool Module::requiresSubgroupWidth() const {
  return summary.usesSubgroups && context.adapter.canRequireSubgroupWidth();
}

std::optional<int64_t> Module::getMaxGroupItems(size_t) const {
  if (!requiresSubgroupWidth())
    return {};
  return int64_t{context.adapter.v11.subgroupSize} *
         context.adapter.sizeControl.maxComputeWorkgroupSubgroups;
}

/// A launch sets specialization constants 0 to 2 to its size, unless the
/// artifact fixes one. The module must then have exactly that size.
Result<void> Module::checkExternalGroupSize(Size3 size) const {
  const GridKernel &kernel = artifact.kernels[0];
  Size3 actual;
  for (size_t axis = 0; axis < 3; ++axis) {
    auto [value, id] = summary.entryPoints.at(kernel.name)[axis];
    if (!value)
      return makeError("the SPIR-V of kernel '{}' must state its group size "
                       "by numbers, constants or specialization constants",
                       kernel.name);
    actual[axis] = !kernel.groupSize && id && *id < 3 ? size[*id] : *value;
  }
  if (actual != size)
    return makeError("the SPIR-V of kernel '{}' has the group size {}, not {}",
                     kernel.name, toString(actual), toString(size));
  return {};
}

Result<Owned<VkPipeline>> Module::build(const GridKernel &kernel,
                                        Size3 size) const {
  auto narrow = [](int64_t value) { return static_cast<uint32_t>(value); };
  const Adapter &adapter = context.adapter;
  const uint32_t values[] = {narrow(size.x), narrow(size.y), narrow(size.z),
                             narrow(size.x * size.y * size.z),
                             adapter.v12.driverID ==
                                 VK_DRIVER_ID_MESA_LLVMPIPE};
  const VkSpecializationMapEntry entries[] = {
      {0, 0, 4}, {1, 4, 4}, {2, 8, 4}, {3, 12, 4}, {4, 16, 4}};
  VkSpecializationInfo constants{std::size(entries), entries, sizeof values,
                                 values};
  // An external kernel's constants are its own, unless it leaves its size open.
  if (isExternal())
    constants.mapEntryCount = kernel.groupSize ? 0 : 3;

  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo width{
      .sType =
          VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = adapter.v11.subgroupSize};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = requiresSubgroupWidth() ? &width : nullptr,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = *shader,
                .pName = kernel.name.c_str(),
                .pSpecializationInfo = &constants},
      .layout = *layout};
  if (summary.usesSubgroups &&
      adapter.features.sizeControl.computeFullSubgroups &&
      values[isExternal() ? 0 : 3] % width.requiredSubgroupSize == 0)
    info.stage.flags =
        VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;

  VkPipeline pipeline = VK_NULL_HANDLE;
  Result<void> created =
      MULTIRAMP_VK(context.api, vkCreateComputePipelines, context.device,
                   VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
  if (!created)
    return rejected(kernel.name, created.error());
  return Owned<VkPipeline>(context, &DeviceApi::vkDestroyPipeline, pipeline);
}

Result<VkPipeline> Module::getPipeline(size_t kernel, Size3 groupSize) const {
  std::lock_guard lock(mutex);
  for (const Variant &variant : variants[kernel])
    if (variant.groupSize == groupSize)
      return *variant.pipeline;
  if (isExternal())
    MULTIRAMP_TRY(checkExternalGroupSize(groupSize));
  MULTIRAMP_LET(pipeline, build(artifact.kernels[kernel], groupSize));
  variants[kernel].push_back({groupSize, std::move(pipeline)});
  return *variants[kernel].back().pipeline;
}

} // namespace multiramp::vulkan
