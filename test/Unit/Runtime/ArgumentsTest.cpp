// The checks of a call, and the block that a kernel gets.

#include "test/Unit/Runtime/Support/NativeKernels.h"

namespace multiramp::test {
namespace {

using enum ElementType;

const void *lastBlock;

int32_t rememberBlock(cpu::CallContext *, const void *block) {
  lastBlock = block;
  return 0;
}

class Arguments : public testing::Test {
protected:
  Result<void> call(std::vector<Parameter> parameters,
                    multiramp::Arguments arguments) {
    Artifact artifact{
        .backend = "cpu", .entry = "f", .signature = {std::move(parameters)}};
    return queue.call(must(device.load(artifact, linkTo(rememberBlock))),
                      arguments);
  }
  uint64_t pass(ElementType type, const Argument &value) {
    must(call({Parameter::scalar("x", type)}, {value}));
    return *static_cast<const uint64_t *>(lastBlock);
  }
  Result<void> tryToPass(ElementType type, const Argument &value) {
    return call({Parameter::scalar("x", type)}, {value});
  }

  Device device = must(Device::open("cpu"));
  Queue queue = must(device.createQueue());
  std::vector<float> data = std::vector<float>(64);
};

TEST_F(Arguments, AreLaidOutLikeACStruct) {
  struct Block {
    bool flag;
    int16_t half;
    float *data;
    int64_t size1, stride0;
    int8_t byte;
    float scale;
  };
  must(call({Parameter::scalar("", I1),
             Parameter::scalar("", I16),
             {"", F32, true, {2, kDynamic}, {kDynamic, 1}},
             Parameter::scalar("", I8),
             Parameter::scalar("", F32)},
            {true, -2, {data.data(), Layout{F32, {2, 5}, {9, 1}}}, 200, 0.5}));
  const auto &block = *static_cast<const Block *>(lastBlock);
  EXPECT_EQ(std::tuple(block.flag, block.half, block.data, block.size1,
                       block.stride0, block.byte, block.scale),
            std::tuple(true, -2, data.data(), 5, 9, -56, 0.5f));
}

TEST_F(Arguments, ScalarsConvertOnlyIfTheyFit) {
  EXPECT_EQ(pass(I8, -128), 0x80U);
  EXPECT_EQ(pass(I8, 255), 0xffU);
  EXPECT_EQ(pass(Index, UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(pass(F16, 1), 0x3c00U);
  EXPECT_EQ(pass(BF16, -2.0), 0xc000U);
  int16_t bits = 0x7c01;
  EXPECT_EQ(pass(F16, Argument::scalar(F16, &bits)), 0x7c01U);
  EXPECT_ERROR(tryToPass(I8, 256),
               "argument 0 ('x') is 256, which does not fit in i8");
  EXPECT_ERROR(tryToPass(I8, -129), "does not fit");
  EXPECT_ERROR(tryToPass(I1, 2), "does not fit");
  EXPECT_ERROR(tryToPass(F32, 16777217), "does not fit");
  EXPECT_ERROR(tryToPass(F16, 1e6), "does not fit");
  EXPECT_ERROR(tryToPass(I32, 1.0), "is a floating-point number");
  EXPECT_ERROR(tryToPass(F32, Argument::scalar(F16, &bits)), "is f16");
  EXPECT_ERROR(tryToPass(F32, data), "is an array");
}

TEST_F(Arguments, KeepTheTemporariesThatTheyAreMadeFrom) {
  std::vector<Argument> stored;
  stored.emplace_back(data.data(), Layout::rowMajor(F32, {2, 3}));
  Layout named = Layout::rowMajor(F32, {1, 1, 1, 1, 1, 2, 5});
  stored.emplace_back(data.data(), named);
  named.sizes.assign(7, -1);
  stored.emplace_back(std::vector<float>{1.5F, 2.5F});
  stored.emplace_back(must(device.upload(std::vector<float>{3.5F})));
  // These take over any memory that the temporaries have freed.
  std::vector<std::vector<int64_t>> litter(64, {-1, -1});
  std::vector<Argument> copies = stored;
  stored.clear();

  must(call({Parameter::buffer("", F32, 2, Access::Read),
             Parameter::buffer("", F32, 7, Access::Read),
             Parameter::buffer("", F32, 1, Access::Read),
             Parameter::buffer("", F32, 1, Access::Read)},
            copies));
  const auto *block = static_cast<const int64_t *>(lastBlock);
  EXPECT_EQ(std::tuple(block[1], block[2], block[9], block[10], block[12]),
            std::tuple(2, 3, 2, 5, 2));
  EXPECT_EQ(std::bit_cast<const float *>(block[11])[1], 2.5F);
  EXPECT_EQ(*std::bit_cast<const float *>(block[13]), 3.5F);
}

TEST_F(Arguments, ArraysMustMatchTheSignature) {
  Parameter matrix{"m", F32, true, {kDynamic, 4}};
  auto with = [&](const Layout &layout) {
    return call({matrix}, {{data.data(), layout}});
  };
  must(with(Layout::rowMajor(F32, {3, 4})));
  must(with({F32, {1, 4}, {99, 1}}));
  must(with({F32, {0, 4}, {0, 0}}));
  EXPECT_ERROR(with(Layout::rowMajor(I32, {3, 4})),
               "argument 0 ('m') has elements of i32, but must have f32");
  EXPECT_ERROR(with(Layout::rowMajor(F32, {12})), "has rank 1");
  EXPECT_ERROR(with(Layout::rowMajor(F32, {4, 3})),
               "has sizes [4, 3], but must have [?, 4]");
  EXPECT_ERROR(with(Layout::columnMajor(F32, {3, 4})), "dense and row-major");
  EXPECT_ERROR(with(Layout::rowMajor(F32, {-1, 4})), "negative");
  EXPECT_ERROR(with(Layout::rowMajor(F32, {INT64_MAX, 4})), "overflows");
  EXPECT_ERROR(with({F32, {3, 4}, {INT64_MIN, 1}}), "overflows");
  matrix.strides = {1, kDynamic};
  must(with(Layout::columnMajor(F32, {3, 4})));
  EXPECT_ERROR(with(Layout::rowMajor(F32, {3, 4})),
               "has strides [4, 1], but must have [1, ?]");
}

TEST_F(Arguments, BadPointersAndCountsAreNamed) {
  Parameter out = Parameter::buffer("", F32, 1, Access::Write);
  Layout two = Layout::rowMajor(F32, {2});
  float array[2];
  must(call({out}, {array}));
  EXPECT_ERROR(call({out}, {}), "'f' takes 1 argument, but got 0");
  EXPECT_ERROR(call({out}, {1}), "argument 0 is a scalar");
  EXPECT_ERROR(call({out}, {std::as_const(data)}), "is constant");
  EXPECT_ERROR(call({out}, {{static_cast<void *>(nullptr), two}}), "null");
  EXPECT_ERROR(call({out}, {{reinterpret_cast<char *>(data.data()) + 1, two}}),
               "not aligned");
  EXPECT_ERROR(call({out}, {Buffer()}), "empty or was released");
  EXPECT_ERROR(queue.call(Kernel(), {}), "the kernel is empty");
}

TEST_F(Arguments, NoaliasRefusesOnlyACertainWrittenOverlap) {
  auto overlap = [&](Access access, bool noalias, int offset, int64_t stride) {
    Parameter a{"a", F32, true, {8}, {kDynamic}, Access::Read, noalias};
    Parameter b{"b", F32, true, {8}, {kDynamic}, access, noalias};
    Layout layout{F32, {8}, {stride}};
    return call({a, b}, {{data.data(), layout}, {&data[offset], layout}});
  };
  EXPECT_ERROR(overlap(Access::Write, true, 0, 1),
               "argument 0 ('a') and argument 1 ('b') overlap");
  EXPECT_ERROR(overlap(Access::Write, true, 7, 1), "overlap");
  EXPECT_ERROR(overlap(Access::Write, true, 4, 2), "overlap");
  must(overlap(Access::Write, true, 8, 1));
  must(overlap(Access::Write, true, 3, 2));
  must(overlap(Access::Read, true, 0, 1));
  must(overlap(Access::Write, false, 0, 1));
}

TEST_F(Arguments, NoaliasHoldsBetweenTheLastOfManyArrays) {
  Parameter array = Parameter::buffer("", F32, 1, Access::Write);
  array.noalias = true;
  std::vector<Parameter> parameters(data.size(), array);
  std::vector<Argument> arguments;
  arguments.reserve(data.size());
  arguments.reserve(data.size());
  for (float &element : data)
    arguments.emplace_back(std::span(&element, 1));
  must(call(parameters, arguments));
  arguments[63] = arguments[62];
  EXPECT_ERROR(call(parameters, arguments),
               "argument 62 and argument 63 overlap");
}

TEST_F(Arguments, NoaliasSeesThroughViewsAndWrappedMemory) {
  Parameter parameter{"", F32, true, {kDynamic}, {}, Access::Write, true};
  Buffer wrapped = must(device.wrap(reinterpret_cast<uintptr_t>(data.data()),
                                    Layout::rowMajor(F32, {64})));
  EXPECT_ERROR(call({parameter, parameter}, {wrapped, data}), "overlap");
  must(call({parameter, parameter},
            {slice(wrapped, 0, 9), slice(wrapped, 9, 9)}));
}

} // namespace
} // namespace multiramp::test
