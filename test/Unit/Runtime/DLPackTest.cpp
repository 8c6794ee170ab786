// Tensors as DLPack's own header declares them.

#include "test/Unit/Runtime/Support/NativeKernels.h"

#include <dlpack/dlpack.h>

#include <utility>

namespace multiramp::test {
namespace {

using enum ElementType;

/// Address, sizes and strides of a matrix.
using Block = std::array<int64_t, 5>;
Block lastBlock;

int32_t rememberBlock(cpu::CallContext *, const void *block) {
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

/// A tensor always takes the general path, and a plain array may take the fast
/// one.
TEST_F(DLPack, IsJudgedAndPackedLikeAPlainArray) {
  constexpr int64_t extents[] = {-1, 0, 1, 2, 3, int64_t{1} << 58, INT64_MIN};
  int64_t strides[2];
  tensor.strides = strides;
  int accepted = 0;
  for (int64_t columns : {kDynamic, int64_t{3}}) {
    // The scalars fill the block that `rememberBlock` reads.
    Parameter word = Parameter::scalar("", I64);
    Kernel kernel = must(device.load(
        {.backend = "cpu",
         .entry = "f",
         .signature =
             {{{"m", F32, true, {kDynamic, columns}}, word, word, word}}},
        linkTo(rememberBlock)));
    auto judge = [&](const Argument &array) {
      lastBlock = {};
      std::string error = errorOf(queue.call(kernel, {array, 7, 8, 9}));
      return std::pair(error, lastBlock);
    };
    constexpr int count = std::size(extents);
    for (int choice = 0; choice < count * count * count * count; ++choice) {
      int rest = choice;
      for (int64_t *extent : {sizes, sizes + 1, strides, strides + 1})
        *extent = extents[std::exchange(rest, rest / count) % count];
      auto general = judge(Argument::dlpack(&tensor));
      ASSERT_EQ(judge({data, F32, sizes, strides}), general) << choice;
      accepted += general.first.empty();
    }
  }
  EXPECT_GT(accepted, 100);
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
