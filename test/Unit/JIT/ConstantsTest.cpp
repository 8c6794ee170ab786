#include "test/Unit/JIT/Fixture.h"
#include "test/Unit/Template.h"

#include <cmath>

using namespace multiramp;
using namespace multiramp::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

class ConstantsTest : public testing::Test {
protected:
  Result<Kernel> fix(const std::string &type, FixedArgument::Number value) {
    return jit.compile(
        {fill("func.func @f(%x: $T) -> $T { return %x : $T }", {{"$T", type}})},
        device, {.constants = {{"x", value}}});
  }

  JIT jit{{.cache = false}};
  Device device = *Device::open("cpu");
};

const Source scale = {R"(
func.func @scale(%n: index, %x: memref<?xf32>, %a: f32, %step: index) {
  %c0 = arith.constant 0 : index
  scf.parallel (%i) = (%c0) to (%n) step (%step) {
    %0 = memref.load %x[%i] : memref<?xf32>
    %1 = arith.mulf %a, %0 : f32
    memref.store %1, %x[%i] : memref<?xf32>
  } {mr.vectorize = 4}
  return
})"};

TEST_F(ConstantsTest, FixedParametersLeaveTheSignature) {
  for (const char *name : {"cpu", "vulkan"}) {
    Device chosen = *Device::open(name);
    Result<Kernel> kernel =
        jit.compile(scale, chosen, {.constants = {{3, 2}, {"n", 3}}});
    ASSERT_EQ(errorOf(kernel), "");
    std::vector<float> x = {1, 2, 3, 4, 5};
    ASSERT_EQ(errorOf(chosen.createQueue()->call(*kernel, {x, 10.0F})), "");
    EXPECT_THAT(x, ElementsAre(10, 2, 30, 4, 5));
    EXPECT_EQ(kernel->getSignature().parameters[1].name, "a");
  }
}

TEST_F(ConstantsTest, FixedBoundsLeaveNoEdge) {
  auto emit = [&](std::vector<FixedArgument> constants) {
    return *jit.emit(scale, "x86-64-v4", OutputForm::MLIR,
                     {.constants = std::move(constants)});
  };
  EXPECT_THAT(emit({{"step", 1}}), HasSubstr("mask"));
  EXPECT_THAT(emit({{"step", 1}, {"n", 64}}), Not(HasSubstr("mask")));
}

TEST_F(ConstantsTest, ValuesReachTheEndsOfTheirTypes) {
  EXPECT_EQ(call<bool>(device, fix("i1", true)), true);
  EXPECT_EQ(call<int8_t>(device, fix("i8", -128)), -128);
  EXPECT_EQ(call<int8_t>(device, fix("i8", 255)), -1);
  EXPECT_EQ(call<int64_t>(device, fix("i64", INT64_MIN)), INT64_MIN);
  EXPECT_EQ(call<int64_t>(device, fix("i64", UINT64_MAX)), -1);
  EXPECT_EQ(call<float>(device, fix("f32", 0.1)), 0.1F);
  EXPECT_EQ(call<float>(device, fix("f32", -3)), -3);
  EXPECT_EQ(call<float>(device, fix("f32", -INFINITY)), -INFINITY);
  EXPECT_EQ(call<double>(device, fix("f64", uint64_t{1} << 63)), 0x1p63);
  EXPECT_TRUE(std::signbit(call<float>(device, fix("f32", -0.0))));
  EXPECT_TRUE(std::isnan(call<float>(device, fix("f32", NAN))));
}

TEST_F(ConstantsTest, ValueThatDoesNotFitIsRefused) {
  EXPECT_THAT(errorOf(fix("i8", 256)),
              HasSubstr("parameter 'x': 256 does not fit in 'i8'"));
  EXPECT_THAT(errorOf(fix("i8", -129)), HasSubstr("does not fit"));
  EXPECT_THAT(errorOf(fix("i1", 2)), HasSubstr("does not fit"));
  EXPECT_THAT(errorOf(fix("i32", UINT64_MAX)), HasSubstr("does not fit"));
  EXPECT_THAT(errorOf(fix("f16", 65520)), HasSubstr("does not fit"));
  EXPECT_THAT(errorOf(fix("f32", 16777217)), HasSubstr("does not fit"));
  EXPECT_THAT(errorOf(fix("f64", UINT64_MAX)), HasSubstr("does not fit"));
  EXPECT_THAT(errorOf(fix("f32", 1e39)), HasSubstr("does not fit"));
  EXPECT_THAT(errorOf(fix("index", 2.0)), HasSubstr("the value is a float"));
}

TEST_F(ConstantsTest, WrongParameterIsNamed) {
  auto refusal = [&](std::vector<FixedArgument> constants) {
    return errorOf(
        jit.compile(scale, "host", {.constants = std::move(constants)}));
  };
  EXPECT_THAT(refusal({{"m", 1}}),
              HasSubstr("'m': the scalar parameters are 'n', 'a', 'step'"));
  EXPECT_THAT(refusal({{4, 1}}), HasSubstr("parameter 4: the entry has 4"));
  EXPECT_THAT(refusal({{-1, 1}}), HasSubstr("parameter -1"));
  EXPECT_THAT(refusal({{1, 1}}), HasSubstr("'x': it is a buffer"));
  EXPECT_THAT(refusal({{0, 1}, {"n", 1}}), HasSubstr("two values"));
  EXPECT_THAT(refusal({{"step", 0}}), HasSubstr("step"));
}

TEST_F(ConstantsTest, HandScheduledKernelKeepsItsLocalMemory) {
  Source source = {R"(
!local = memref<4xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @put(%value: i32, %out: memref<?xi32> {llvm.noalias})
      workgroup(%local: !local) kernel {
    %i = gpu.thread_id x
    memref.store %value, %local[%i] : !local
    %0 = memref.load %local[%i] : !local
    memref.store %0, %out[%i] : memref<?xi32>
    gpu.return
  }
})"};
  Result<Kernel> kernel = jit.compile(source, device, {.constants = {{0, 7}}});
  ASSERT_EQ(errorOf(kernel), "");
  std::vector<int32_t> out(3);
  ASSERT_EQ(errorOf(device.createQueue()->launch(
                *kernel, Grid::groups({1, 1, 1}, {2, 1, 1}), {out})),
            "");
  EXPECT_THAT(out, ElementsAre(7, 7, 0));
}

} // namespace
