#include "lib/Runtime/Vulkan/SpirvSummary.h"

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>

#include <cstring>
#include <set>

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
    FEATURE(StorageBuffer8BitAccess, v12, storageBuffer8BitAccess);
    FEATURE(StorageBuffer16BitAccess, v11, storageBuffer16BitAccess);
    FEATURE(StoragePushConstant8, v12, storagePushConstant8);
    FEATURE(StoragePushConstant16, v11, storagePushConstant16);
    FEATURE(VariablePointers, v11, variablePointers);
    FEATURE(VulkanMemoryModel, v12, vulkanMemoryModel);
#undef FEATURE
  case spv::Capability::Int64Atomics:
    return require(has.v12.shaderBufferInt64Atomics ||
                       has.v12.shaderSharedInt64Atomics,
                   "shaderBufferInt64Atomics", adapter);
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

/// Finds the memory on which a module does 64-bit atomics. One capability
/// covers buffers and local memory, but each has a feature of its own.
class WideAtomics {
public:
  Result<void> read(spv::Op op, Words operands, const Adapter &adapter) {
    if (operands.size() < 3)
      return {};
    if (op == spv::Op::OpTypeInt && operands[1] == 64)
      integerTypes.insert(operands[0]);
    if (op == spv::Op::OpTypePointer && integerTypes.contains(operands[2]))
      storage[operands[0]] = static_cast<spv::StorageClass>(operands[1]);
    bool hasResult = false, hasType = false;
    spv::HasResultAndType(op, &hasResult, &hasType);
    if (hasType && storage.contains(operands[0]))
      storage[operands[1]] = storage[operands[0]];
    if (op < spv::Op::OpAtomicLoad || op > spv::Op::OpAtomicXor)
      return {};

    auto pointer = storage.find(operands[hasType ? 2 : 0]);
    if (pointer == storage.end())
      return {};
    const VkPhysicalDeviceVulkan12Features &has = adapter.features.v12;
    if (pointer->second == spv::StorageClass::Workgroup)
      return require(has.shaderSharedInt64Atomics, "shaderSharedInt64Atomics",
                     adapter);
    return require(has.shaderBufferInt64Atomics, "shaderBufferInt64Atomics",
                   adapter);
  }

private:
  std::set<uint32_t> integerTypes;
  /// Of the pointers to 64-bit integers, and of their types.
  std::map<uint32_t, spv::StorageClass> storage;
};

/// Finds the group sizes. An entry point gives numbers or the ids of constants,
/// and a constant decorated `WorkgroupSize` overrides every entry point.
class GroupSizes {
public:
  void read(spv::Op op, Words operands) {
    if (operands.size() < 3)
      return;
    switch (op) {
    case spv::Op::OpExecutionMode:
    case spv::Op::OpExecutionModeId:
      if (operands.size() == 5)
        readMode(operands[0], static_cast<spv::ExecutionMode>(operands[1]),
                 operands.subspan(2));
      break;
    case spv::Op::OpDecorate:
      readDecoration(operands[0], static_cast<spv::Decoration>(operands[1]),
                     operands[2]);
      break;
    case spv::Op::OpConstant:
    case spv::Op::OpSpecConstant:
      constants[operands[1]].value = operands[2];
      break;
    case spv::Op::OpConstantComposite:
    case spv::Op::OpSpecConstantComposite:
      if (operands[1] == builtIn && operands.size() == 5)
        builtInIds = operands.subspan(2);
      break;
    default:
      break;
    }
  }

  GroupExtents getExtents(uint32_t entryPoint) {
    Words ids = builtIn ? builtInIds : sizeIds[entryPoint];
    if (!ids.empty())
      return {constants[ids[0]], constants[ids[1]], constants[ids[2]]};
    return builtIn ? GroupExtents() : sizes[entryPoint];
  }

private:
  void readMode(uint32_t entryPoint, spv::ExecutionMode mode, Words values) {
    if (mode == spv::ExecutionMode::LocalSize)
      sizes[entryPoint] = {{{values[0]}, {values[1]}, {values[2]}}};
    else if (mode == spv::ExecutionMode::LocalSizeId)
      sizeIds[entryPoint] = values;
  }

  void readDecoration(uint32_t id, spv::Decoration decoration, uint32_t value) {
    if (decoration == spv::Decoration::SpecId)
      constants[id].constantId = value;
    else if (decoration == spv::Decoration::BuiltIn &&
             static_cast<spv::BuiltIn>(value) == spv::BuiltIn::WorkgroupSize)
      builtIn = id;
  }

  std::map<uint32_t, GroupExtent> constants;
  /// By entry point.
  std::map<uint32_t, GroupExtents> sizes;
  std::map<uint32_t, Words> sizeIds;
  std::optional<uint32_t> builtIn;
  Words builtInIds;
};

struct ModuleScanner {
  void readDecoration(spv::Decoration decoration, int64_t value) {
    if (decoration == spv::Decoration::DescriptorSet)
      summary.sets = std::max(summary.sets, value + 1);
    else if (decoration == spv::Decoration::Binding)
      summary.bindings = std::max(summary.bindings, value + 1);
  }

  Result<void> checkMode(spv::ExecutionMode mode, uint32_t operand) const {
    if (mode == spv::ExecutionMode::LocalSizeId)
      return require(adapter.features.maintenance4.maintenance4,
                     "maintenance4 for LocalSizeId", adapter);
    return checkFloatControl(mode, operand, adapter);
  }

  Result<void> readInstruction(spv::Op op, Words operands) {
    if (op == spv::Op::OpCapability && !operands.empty()) {
      auto capability = static_cast<spv::Capability>(operands[0]);
      summary.usesSubgroups |=
          capability >= spv::Capability::GroupNonUniform &&
          capability <= spv::Capability::GroupNonUniformQuad;
      if (capability == spv::Capability::Int64Atomics)
        wideAtomics.emplace();
      return checkCapability(capability, adapter);
    }
    if (wideAtomics)
      MULTIRAMP_TRY(wideAtomics->read(op, operands, adapter));
    groupSizes.read(op, operands);
    if (operands.size() < 3)
      return {};
    if (op == spv::Op::OpExecutionMode || op == spv::Op::OpExecutionModeId)
      return checkMode(static_cast<spv::ExecutionMode>(operands[1]),
                       operands[2]);
    if (op == spv::Op::OpDecorate)
      readDecoration(static_cast<spv::Decoration>(operands[1]), operands[2]);
    if (op == spv::Op::OpEntryPoint &&
        operands[0] == static_cast<uint32_t>(spv::ExecutionModel::GLCompute)) {
      const auto *text = reinterpret_cast<const char *>(&operands[2]);
      std::string name(text, strnlen(text, operands.subspan(2).size_bytes()));
      entryIds[name] = operands[1];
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
    for (const auto &[name, id] : entryIds)
      summary.entryPoints[name] = groupSizes.getExtents(id);
    return {};
  }

  SpirvSummary &summary;
  const Adapter &adapter;
  std::map<std::string, uint32_t> entryIds;
  GroupSizes groupSizes;
  /// Only if the module declares them.
  std::optional<WideAtomics> wideAtomics;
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
  MULTIRAMP_TRY(ModuleScanner{summary, adapter}.readBody());
  return summary;
}

} // namespace multiramp::vulkan
