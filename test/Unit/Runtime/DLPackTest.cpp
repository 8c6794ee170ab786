// Tensors as DLPack's own header declares them.

#include "test/Unit/Runtime/Support/NativeKernels.h"

#include <dlpack/dlpack.h>

namespace multiramp::test {
namespace {

using enum ElementType;

/// Address, sizes and strides of a matrix.
using Block = std::array<int64_t, 5>;
Block lastBlock;

int32_t rememberBlock(cpu::Context *, const void *block) {
  lastBlock = *static_cast<const Block *>(block);
  return 0;
}

class DLPack : public testing::Test {
protected:
  Result<void> call(const Argument &argument, ElementType type = F32) {
    Parameter matrix{
        "m", type, true, {kDynamic, kDynamic}, {kDynamic, kDynamic}};
    Artifact artifact{.backend = "cpu", .entry = "f", .signature = {{matrix}}};
    return queue.call(must(device.load(artifact, linkTo(rememberBlock))),
                      {argument});
  }
  Result<void> pass(ElementType type = F32) {
    return call(Argument::dlpack(&tensor), type);
  }
  int64_t addressOf(size_t element) {
    return reinterpret_cast<intptr_t>(&data[element]);
  }

  Device device = must(Device::open("cpu"));
  Queue queue = must(device.createQueue());
  alignas(8) float data[64] = {};
  int64_t sizes[2] = {2, 3};
  DLTensor tensor{data, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, sizes, nullptr, 0};
};

TEST_F(DLPack, IsUsedInPlace) {
  must(pass());
  EXPECT_EQ(lastBlock, (Block{addressOf(0), 2, 3, 3, 1}));
  int64_t strides[] = {-1, 8};
  tensor.strides = strides;
  tensor.byte_offset = 16;
  tensor.device = {kDLCUDAHost, 1};
  must(pass());
  EXPECT_EQ(lastBlock, (Block{addressOf(4), 2, 3, -1, 8}));
  lastBlock = {};
  must(call(must(device.wrapDLPack(&tensor))));
  EXPECT_EQ(lastBlock, (Block{addressOf(4), 2, 3, -1, 8}));
}

TEST_F(DLPack, HasEachElementType) {
  constexpr uint8_t boolCode = 6; // From DLPack 0.8 on.
  const std::pair<DLDataType, ElementType> types[] = {
      {{boolCode, 8, 1}, I1},   {{kDLUInt, 8, 1}, I8},
      {{kDLInt, 16, 1}, I16},   {{kDLUInt, 32, 1}, I32},
      {{kDLInt, 64, 1}, I64},   {{kDLInt, 64, 1}, Index},
      {{kDLFloat, 16, 1}, F16}, {{kDLBfloat, 16, 1}, BF16},
      {{kDLFloat, 64, 1}, F64}};
  for (auto [theirs, ours] : types) {
    tensor.dtype = theirs;
    must(pass(ours));
    EXPECT_ERROR(pass(F32), "argument 0 ('m') has elements of");
  }
  for (DLDataType theirs :
       {DLDataType{kDLComplex, 64, 1}, {kDLFloat, 32, 4}, {kDLInt, 4, 1}}) {
    tensor.dtype = theirs;
    EXPECT_ERROR(pass(), "argument 0 ('m') has an unsupported DLPack type");
  }
}

TEST_F(DLPack, OnAnotherDeviceIsRefused) {
  tensor.device = {kDLROCM, 1};
  EXPECT_ERROR(pass(), "is a tensor on hip:1");
  EXPECT_ERROR(device.wrapDLPack(&tensor), "is on hip:1, not on cpu:0");
  tensor.device = {kDLCUDA, 0};
  EXPECT_ERROR(pass(), "is a tensor on cuda:0");
  tensor.device = {kDLMetal, 0};
  EXPECT_ERROR(pass(), "unsupported DLPack device");
}

TEST_F(DLPack, BadFieldsAreNamed) {
  EXPECT_ERROR(call(Argument::dlpack(nullptr)),
               "argument 0 ('m') is a null pointer");
  EXPECT_ERROR(device.wrapDLPack(nullptr), "the tensor is a null pointer");
  EXPECT_ERROR(call(Argument::dlpack(&tensor, /*isReadOnly=*/true)),
               "the kernel writes it");
  tensor.byte_offset = 2;
  EXPECT_ERROR(pass(), "is not aligned for f32");
  tensor.byte_offset = 4;
  tensor.data = nullptr;
  EXPECT_ERROR(pass(), "is a null pointer");
  sizes[0] = -2;
  EXPECT_ERROR(pass(), "a size is negative");
  tensor.shape = nullptr;
  EXPECT_ERROR(pass(), "has rank 2 and no sizes");
  tensor.ndim = -1;
  EXPECT_ERROR(pass(), "has rank -1");
}

} // namespace
} // namespace multiramp::test
