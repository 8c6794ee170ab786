// SPIR-V that our compiler did not make.

#ifndef MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_EXTERNALKERNEL_H
#define MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_EXTERNALKERNEL_H

#include "test/Unit/Results.h"

#include <spirv-tools/libspirv.hpp>

namespace multiramp::test {

/// `out[i] = in[i] + addend`, with specialization constant 0 as the group's
/// width.
inline constexpr const char *kAddAssembly = R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %id %in %out %push
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %id BuiltIn GlobalInvocationId
    OpDecorate %width SpecId 0
    OpDecorate %size BuiltIn WorkgroupSize
    OpDecorate %Ints ArrayStride 4
    OpDecorate %Array Block
    OpMemberDecorate %Array 0 Offset 0
    OpDecorate %Push Block
    OpMemberDecorate %Push 0 Offset 0
    OpDecorate %in DescriptorSet 0
    OpDecorate %in Binding 0
    OpDecorate %in NonWritable
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 1
    %Void = OpTypeVoid
    %Main = OpTypeFunction %Void
    %Int = OpTypeInt 32 0
    %Int3 = OpTypeVector %Int 3
    %Ints = OpTypeRuntimeArray %Int
    %Array = OpTypeStruct %Ints
    %Push = OpTypeStruct %Int
    %IdPointer = OpTypePointer Input %Int3
    %ArrayPointer = OpTypePointer StorageBuffer %Array
    %ElementPointer = OpTypePointer StorageBuffer %Int
    %PushPointer = OpTypePointer PushConstant %Push
    %ScalarPointer = OpTypePointer PushConstant %Int
    %zero = OpConstant %Int 0
    %one = OpConstant %Int 1
    %width = OpSpecConstant %Int 1
    %size = OpSpecConstantComposite %Int3 %width %one %one
    %id = OpVariable %IdPointer Input
    %in = OpVariable %ArrayPointer StorageBuffer
    %out = OpVariable %ArrayPointer StorageBuffer
    %push = OpVariable %PushPointer PushConstant
    %main = OpFunction %Void None %Main
    %entry = OpLabel
    %ids = OpLoad %Int3 %id
    %i = OpCompositeExtract %Int %ids 0
    %from = OpAccessChain %ElementPointer %in %zero %i
    %to = OpAccessChain %ElementPointer %out %zero %i
    %scalar = OpAccessChain %ScalarPointer %push %zero
    %value = OpLoad %Int %from
    %addend = OpLoad %Int %scalar
    %sum = OpIAdd %Int %value %addend
    OpStore %to %sum
    OpReturn
    OpFunctionEnd)";

inline std::string assemble(const std::string &text,
                            spv_target_env environment = SPV_ENV_VULKAN_1_2) {
  std::vector<uint32_t> words;
  spvtools::SpirvTools tools(environment);
  EXPECT_TRUE(tools.Assemble(text, &words) && tools.Validate(words));
  return {reinterpret_cast<const char *>(words.data()), 4 * words.size()};
}

/// `capabilities` are further declarations.
inline std::string assembleAdd(const std::string &capabilities = "") {
  return assemble(capabilities + kAddAssembly);
}

inline Artifact makeExternalAdd(std::string code = assembleAdd()) {
  return Artifact::external(
      "vulkan", std::move(code), "main",
      {Parameter::buffer("in", ElementType::I32, 1, Access::Read),
       Parameter::buffer("out", ElementType::I32, 1, Access::Write),
       Parameter::scalar("addend", ElementType::I32)},
      std::nullopt);
}

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_EXTERNALKERNEL_H
