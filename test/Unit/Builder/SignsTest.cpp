// A program and an argument that both state a sign must state the same.

#include "test/Unit/Builder/Fixture.h"

#include <dlpack/dlpack.h>

using namespace multiramp;
using namespace multiramp::test;
using testing::HasSubstr;

namespace {

using enum ElementType;

/// Gives its scalar parameter back, as a double.
Source echo(ScalarType type) {
  Builder b("echo");
  b.result(cast<double>(b.scalar(type, "x")));
  return b.finish();
}

/// Gives the first element of its array back.
template <typename T>
Source first() {
  Builder b("first");
  b.result(b.input<T>(1, {.name = "x"})(0));
  return b.finish();
}

class Signs : public testing::TestWithParam<const char *>, public Runner {
protected:
  Signs() : Runner(GetParam()) {}

  /// By way of an artifact's bytes, as a kernel from the cache comes.
  Kernel load(const Source &source) const {
    std::string bytes =
        must(jit.compile(source, device)).getArtifact().serialize();
    return must(jit.load(must(Artifact::deserialize(bytes)), device));
  }
  Result<double> pass(const Kernel &kernel, const Argument &argument) {
    double seen = 0;
    if (Result<void> done = queue.call(kernel, {argument}, {&seen}); !done)
      return done.error();
    return seen;
  }
};

INSTANTIATE_TEST_SUITE_P(, Signs, testing::Values("cpu", "vulkan"),
                         [](const auto &info) { return info.param; });

TEST_P(Signs, ANumberMustLieInTheRange) {
  Kernel i32 = load(echo(ScalarType::I32)), u32 = load(echo(ScalarType::U32));
  EXPECT_EQ(must(pass(i32, INT32_MIN)), INT32_MIN);
  EXPECT_EQ(must(pass(i32, 2147483647U)), INT32_MAX);
  EXPECT_ERROR(pass(i32, 3000000000),
               "('x') is 3000000000, which does not fit in signed i32");
  EXPECT_ERROR(pass(i32, 2147483648U), "does not fit");
  EXPECT_EQ(must(pass(u32, 3000000000)), 3e9);
  EXPECT_ERROR(pass(u32, -1), "is -1, which does not fit in unsigned i32");

  EXPECT_ERROR(pass(load(echo(ScalarType::U64)), -1), "does not fit");
  EXPECT_ERROR(pass(load(echo(ScalarType::I64)), UINT64_MAX), "does not fit");
  EXPECT_ERROR(pass(load(echo(ScalarType::Index)), UINT64_MAX), "does not fit");

  uint32_t ones = UINT32_MAX;
  EXPECT_EQ(must(pass(i32, Argument::scalar(I32, &ones))), -1);
  EXPECT_ERROR(pass(i32, Argument::scalar(I32, &ones, Sign::Unsigned)),
               "is unsigned i32, but must be signed i32");
}

TEST_P(Signs, AnArrayMustHaveTheSign) {
  Kernel kernel = load(first<int8_t>());
  int8_t result = 0;
  auto call = [&](const Argument &array) {
    return queue.call(kernel, {array}, {&result});
  };
  std::vector<uint8_t> bytes = {200};
  Layout layout = Layout::rowMajor(I8, {1});
  int64_t size = 1;
  DLTensor tensor{bytes.data(), {kDLCPU, 0}, 1, {kDLUInt, 8, 1}, &size};
  Buffer buffer = must(device.upload(bytes));
  void *untyped = bytes.data();

  for (const Argument &array : std::vector<Argument>{
           bytes,
           std::span<const uint8_t>(bytes),
           {bytes.data(), layout},
           {untyped, Layout::rowMajor(I8, {1}, Sign::Unsigned)},
           Argument::dlpack(&tensor),
           buffer,
           must(buffer.view(0, layout))})
    EXPECT_ERROR(call(array), "argument 0 ('x') has elements of unsigned i8, "
                              "but must have signed i8");

  Layout asSigned = Layout::rowMajor(I8, {1}, Sign::Signed);
  tensor.dtype.code = kDLInt;
  for (const Argument &array :
       std::vector<Argument>{std::vector<int8_t>{-56},
                             std::string("\xc8"),
                             {untyped, layout},
                             {bytes.data(), asSigned},
                             Argument::dlpack(&tensor),
                             must(buffer.view(0, asSigned))}) {
    result = 0;
    must(call(array));
    EXPECT_EQ(result, -56);
  }
}

TEST_P(Signs, ThePlaceOfAResultMustHaveTheSign) {
  Kernel kernel = load(first<uint16_t>());
  std::vector<uint16_t> words = {60000};
  int16_t wrong = 0;
  uint16_t right = 0;
  EXPECT_ERROR(queue.call(kernel, {words}, {&wrong}),
               "result 0 has elements of signed i16, but must have unsigned");
  must(queue.call(kernel, {words}, {&right}));
  EXPECT_EQ(right, 60000);
}

TEST_P(Signs, ASignlessProgramTakesBoth) {
  Kernel kernel = load({R"(
    func.func @f(%a: i8, %x: memref<?xi8>) -> i8 {
      %y = affine.load %x[0] : memref<?xi8>
      %sum = arith.addi %a, %y : i8
      return %sum : i8
    })"});
  int8_t asSigned = 0;
  uint8_t asUnsigned = 0;
  must(queue.call(kernel, {200, std::vector<int8_t>{1}}, {&asSigned}));
  must(queue.call(kernel, {-56, std::vector<uint8_t>{1}}, {&asUnsigned}));
  EXPECT_EQ(asSigned, -55);
  EXPECT_EQ(asUnsigned, 201);
}

TEST(SignsOfCode, AConstantMustLieInTheRange) {
  JIT jit({.cache = false});
  EXPECT_ERROR(jit.compile(echo(ScalarType::I32), "host",
                           {.constants = {{"x", 3000000000}}}),
               "3000000000 does not fit in 'signed i32'");
  EXPECT_ERROR(
      jit.compile(echo(ScalarType::U8), "host", {.constants = {{"x", -1}}}),
      "-1 does not fit in 'unsigned i8'");
}

TEST(SignsOfCode, AHeaderHasThem) {
  std::string header = must(
      JIT({.cache = false}).emit(first<uint8_t>(), "host", OutputForm::Header));
  EXPECT_THAT(header, HasSubstr("const uint8_t *arg0_x"));
  EXPECT_THAT(header, HasSubstr("uint8_t *result0"));
}

TEST(SignsOfCode, AHandScheduledKernelHasThemOnEveryTarget) {
  for (const char *target : {"host", "vulkan", "sm_90", "gfx942"}) {
    Builder b = Builder::handScheduled("fill");
    Array out = b.output<uint32_t>(1);
    out(b.query(Query::GlobalId)) = cast<uint32_t>(b.scalar<int32_t>());
    Signature signature =
        must(JIT({.cache = false}).compile(b.finish(), target)).signature;
    EXPECT_EQ(signature.parameters[0].sign, Sign::Unsigned) << target;
    EXPECT_EQ(signature.parameters[1].sign, Sign::Signed) << target;
  }
}

} // namespace
