#include "lib/Runtime/Vulkan/FloatAtomics.h"

#include "lib/Runtime/Artifact/KernelSymbols.h"

#include <spirv/unified1/spirv.hpp11>

#include <cstring>
#include <map>

namespace multiramp::vulkan {

using Words = std::span<const uint32_t>;

static constexpr size_t kHeaderWords = 5;

static void append(std::vector<uint32_t> &module, spv::Op op, Words operands) {
  module.push_back((operands.size() + 1) << spv::WordCountShift |
                   static_cast<uint32_t>(op));
  module.insert(module.end(), operands.begin(), operands.end());
}

template <typename Visit>
static void forEachInstruction(Words module, const Visit &visit) {
  for (Words rest = module.subspan(kHeaderWords); !rest.empty();) {
    size_t length = rest[0] >> spv::WordCountShift;
    visit(static_cast<spv::Op>(rest[0] & spv::OpCodeMask),
          rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
}

/// By id, the functions that the device has an instruction for.
static std::map<uint32_t, spv::Capability>
findNativeFunctions(Words module, const Adapter &adapter) {
  const auto &has = adapter.features.atomicFloat;
  std::map<uint32_t, spv::Capability> functions;
  forEachInstruction(module, [&](spv::Op op, Words operands) {
    if (op != spv::Op::OpName || operands.size() < 2)
      return;
    const auto *text = reinterpret_cast<const char *>(&operands[1]);
    std::string_view name(text,
                          strnlen(text, operands.subspan(1).size_bytes()));
    if (name == kAtomicAddF32 && has.shaderBufferFloat32AtomicAdd)
      functions[operands[0]] = spv::Capability::AtomicFloat32AddEXT;
    if (name == kAtomicAddF64 && has.shaderBufferFloat64AtomicAdd)
      functions[operands[0]] = spv::Capability::AtomicFloat64AddEXT;
  });
  return functions;
}

void useFloatAtomics(std::vector<uint32_t> &words, const Adapter &adapter) {
  std::map<uint32_t, spv::Capability> functions =
      findNativeFunctions(words, adapter);
  if (functions.empty())
    return;
  std::vector<uint32_t> result(words.begin(), words.begin() + kHeaderWords);
  for (auto [id, capability] : functions)
    append(result, spv::Op::OpCapability,
           std::array{static_cast<uint32_t>(capability)});

  bool hasExtension = false;
  forEachInstruction(words, [&](spv::Op op, Words operands) {
    // Extensions follow the capabilities.
    if (op != spv::Op::OpCapability && !std::exchange(hasExtension, true)) {
      constexpr char name[] = "SPV_EXT_shader_atomic_float_add";
      std::array<uint32_t, (sizeof name + 3) / 4> padded = {};
      std::memcpy(padded.data(), name, sizeof name);
      append(result, spv::Op::OpExtension, padded);
    }
    // The call has the instruction's operands, and the function as its third.
    if (op == spv::Op::OpFunctionCall && operands.size() == 7 &&
        functions.contains(operands[2]))
      append(result, spv::Op::OpAtomicFAddEXT,
             std::array{operands[0], operands[1], operands[3], operands[4],
                        operands[5], operands[6]});
    else
      append(result, op, operands);
  });
  words = std::move(result);
}

} // namespace multiramp::vulkan
