#include "lib/Runtime/Vulkan/SpirvSummary.h"

#include <spirv/unified1/spirv.hpp11>

#include <cstring>

namespace multiramp::vulkan {
namespace {

constexpr size_t kHeaderWords = 5;
using Words = std::span<const uint32_t>;

Result<void> require(bool isPresent, std::string_view name,
                     const Adapter &adapter) {
  if (!isPresent)
    return makeError("the SPIR-V module needs {}, which {} lacks", name,
                     adapter.info.name);
  return {};
}

Result<void> checkCapability(spv::Capability capability,
                             const Adapter &adapter) {
  const FeatureChain &has = adapter.features;
  auto hasOperations = [&](VkSubgroupFeatureFlags flags) {
    return (adapter.v11.subgroupSupportedOperations & flags) != 0;
  };
  switch (capability) {
#define FEATURE(name, chain, member)                                           \
  case spv::Capability::name:                                                  \
    return require(has.chain.member, #member, adapter)
    FEATURE(Int8, v12, shaderInt8);
    FEATURE(Int16, core.features, shaderInt16);
    FEATURE(Float16, v12, shaderFloat16);
    FEATURE(Float64, core.features, shaderFloat64);
    FEATURE(Int64Atomics, v12, shaderBufferInt64Atomics);
    FEATURE(StorageBuffer8BitAccess, v12, storageBuffer8BitAccess);
    FEATURE(StorageBuffer16BitAccess, v11, storageBuffer16BitAccess);
    FEATURE(StoragePushConstant8, v12, storagePushConstant8);
    FEATURE(StoragePushConstant16, v11, storagePushConstant16);
    FEATURE(VariablePointers, v11, variablePointers);
    FEATURE(VulkanMemoryModel, v12, vulkanMemoryModel);
#undef FEATURE
#define SUBGROUP(name, flag)                                                   \
  case spv::Capability::GroupNonUniform##name:                                 \
    return require(hasOperations(flag), #flag, adapter)
    SUBGROUP(Vote, VK_SUBGROUP_FEATURE_VOTE_BIT);
    SUBGROUP(Arithmetic, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT);
    SUBGROUP(Ballot, VK_SUBGROUP_FEATURE_BALLOT_BIT);
    SUBGROUP(Shuffle, VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
    SUBGROUP(ShuffleRelative, VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT);
    SUBGROUP(Clustered, VK_SUBGROUP_FEATURE_CLUSTERED_BIT);
    SUBGROUP(Quad, VK_SUBGROUP_FEATURE_QUAD_BIT);
#undef SUBGROUP
  default:
    return {};
  }
}

Result<void> checkFloatControl(spv::ExecutionMode mode, uint32_t bits,
                               const Adapter &adapter) {
  const VkPhysicalDeviceVulkan12Properties &has = adapter.v12;
  switch (mode) {
#define CONTROL(name)                                                          \
  case spv::ExecutionMode::name:                                               \
    return require(bits == 16   ? has.shader##name##Float16                    \
                   : bits == 32 ? has.shader##name##Float32                    \
                                : has.shader##name##Float64,                   \
                   fmt::format("shader" #name "Float{}", bits), adapter)
    CONTROL(SignedZeroInfNanPreserve);
    CONTROL(DenormPreserve);
    CONTROL(DenormFlushToZero);
    CONTROL(RoundingModeRTE);
    CONTROL(RoundingModeRTZ);
#undef CONTROL
  default:
    return {};
  }
}

struct Scanner {
  void readDecoration(spv::Decoration decoration, int64_t value) {
    if (decoration == spv::Decoration::SpecId && value < 3)
      summary.hasSizeConstant[value] = true;
    else if (decoration == spv::Decoration::DescriptorSet)
      summary.sets = std::max(summary.sets, value + 1);
    else if (decoration == spv::Decoration::Binding)
      summary.bindings = std::max(summary.bindings, value + 1);
  }

  Result<void> readMode(Words operands) {
    auto mode = static_cast<spv::ExecutionMode>(operands[1]);
    if (mode == spv::ExecutionMode::LocalSize && operands.size() == 5 &&
        names.contains(operands[0]))
      summary.entryPoints[names[operands[0]]] = {operands[2], operands[3],
                                                 operands[4]};
    return checkFloatControl(mode, operands[2], adapter);
  }

  Result<void> readInstruction(spv::Op op, Words operands) {
    if (op == spv::Op::OpCapability && !operands.empty()) {
      auto capability = static_cast<spv::Capability>(operands[0]);
      summary.usesSubgroups |=
          capability >= spv::Capability::GroupNonUniform &&
          capability <= spv::Capability::GroupNonUniformQuad;
      return checkCapability(capability, adapter);
    }
    if (operands.size() < 3)
      return {};
    if (op == spv::Op::OpExecutionMode)
      return readMode(operands);
    if (op == spv::Op::OpDecorate)
      readDecoration(static_cast<spv::Decoration>(operands[1]), operands[2]);
    if (op == spv::Op::OpEntryPoint &&
        operands[0] == static_cast<uint32_t>(spv::ExecutionModel::GLCompute)) {
      const auto *text = reinterpret_cast<const char *>(&operands[2]);
      std::string name(text, strnlen(text, operands.subspan(2).size_bytes()));
      summary.entryPoints[name];
      names[operands[1]] = name;
    }
    return {};
  }

  Result<void> readBody() {
    Words rest = Words(summary.words).subspan(kHeaderWords);
    while (!rest.empty()) {
      size_t length = rest[0] >> spv::WordCountShift;
      if (length == 0 || length > rest.size())
        break;
      auto op = static_cast<spv::Op>(rest[0] & spv::OpCodeMask);
      MULTIRAMP_TRY(readInstruction(op, rest.subspan(1, length - 1)));
      rest = rest.subspan(length);
      hasFunction |= op == spv::Op::OpFunctionEnd;
      isInFunction = op == spv::Op::OpFunction ||
                     (isInFunction && op != spv::Op::OpFunctionEnd);
    }
    if (!rest.empty() || !hasFunction || isInFunction)
      return makeError("the SPIR-V module is truncated or damaged");
    return {};
  }

  SpirvSummary &summary;
  const Adapter &adapter;
  /// Of the entry points, by id.
  std::map<uint32_t, std::string> names;
  bool hasFunction = false;
  bool isInFunction = false;
};

} // namespace

Result<SpirvSummary> SpirvSummary::read(std::string_view code,
                                        const Adapter &adapter) {
  SpirvSummary summary;
  summary.words.resize(std::max(code.size() / 4, kHeaderWords));
  if (code.size() == 4 * summary.words.size())
    std::memcpy(summary.words.data(), code.data(), code.size());
  if (summary.words[0] != spv::MagicNumber)
    return makeError("the code is not a SPIR-V module");
  uint32_t version = summary.words[1];
  bool isVulkan13 = adapter.properties.apiVersion >= VK_API_VERSION_1_3;
  MULTIRAMP_TRY(
      require(version <= (isVulkan13 ? 0x10600 : 0x10500),
              fmt::format("SPIR-V {}.{}", version >> 16, version >> 8 & 0xff),
              adapter));
  MULTIRAMP_TRY(Scanner{summary, adapter}.readBody());
  return summary;
}

} // namespace multiramp::vulkan
