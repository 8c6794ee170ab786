#include "codegen/SPIRV/Binary.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "mlir/Target/SPIRV/Serialization.h"

#include <spirv-tools/libspirv.hpp>

using namespace mlir;

namespace multiramp::tospirv {
namespace {

/// SPIRV-Tools, with what it has to say kept for a diagnostic.
struct Tools : spvtools::SpirvTools {
  Tools() : SpirvTools(SPV_ENV_VULKAN_1_2) {
    SetMessageConsumer([this](spv_message_level_t, const char *,
                              const spv_position_t &,
                              const char *text) { messages += text; });
  }

  std::string messages;
};

} // namespace

/// The position of the first instruction with `opcode`, if there is one.
static std::optional<size_t> find(const SpirvWords &binary,
                                  spirv::Opcode opcode) {
  for (size_t at = spirv::kHeaderWordCount; at < binary.size();
       at += binary[at] >> 16)
    if ((binary[at] & 0xffff) == static_cast<uint32_t>(opcode))
      return at;
  return std::nullopt;
}

/// Makes the module's one composite specialization constant the group size.
/// The dialect has no way to decorate it.
static void decorateGroupSize(SpirvWords &binary) {
  std::optional<size_t> composite =
      find(binary, spirv::Opcode::OpSpecConstantComposite);
  if (!composite)
    return;
  binary.insert(binary.begin() + *find(binary, spirv::Opcode::OpDecorate),
                {spirv::getPrefixedOpcode(4, spirv::Opcode::OpDecorate),
                 binary[*composite + 2],
                 static_cast<uint32_t>(spirv::Decoration::BuiltIn),
                 static_cast<uint32_t>(spirv::BuiltIn::WorkgroupSize)});
}

FailureOr<SpirvWords> assemble(Operation *module) {
  SmallVector<uint32_t> serialized;
  if (failed(spirv::serialize(cast<spirv::ModuleOp>(module), serialized)))
    return failure();
  SpirvWords binary(serialized.begin(), serialized.end());
  decorateGroupSize(binary);

  // Naming every id in advance of an error would take most of the time.
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  Tools tools;
  if (!tools.Validate(binary.data(), binary.size(), options))
    return emitError(module->getLoc(), "the generated SPIR-V is not valid: ")
           << tools.messages;
  return binary;
}

FailureOr<std::string> disassemble(const SpirvWords &binary,
                                   Location location) {
  Tools tools;
  std::string text;
  if (!tools.Disassemble(binary, &text,
                         SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES |
                             SPV_BINARY_TO_TEXT_OPTION_INDENT))
    return emitError(location, "cannot disassemble the SPIR-V: ")
           << tools.messages;
  return text;
}

} // namespace multiramp::tospirv
