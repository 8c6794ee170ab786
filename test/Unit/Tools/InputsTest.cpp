#include "tools/Harness/Inputs.h"

#include <gmock/gmock.h>

using namespace multiramp;
using namespace multiramp::tools;
using enum ElementType;
using testing::HasSubstr;

namespace {

/// The last argument, or the error.
std::string parse(const std::vector<Parameter> &parameters,
                  const std::vector<std::string> &words) {
  Result<std::vector<Input>> inputs = parseInputs({parameters, {}}, words);
  if (!inputs)
    return inputs.error().message;
  size_t owner = inputs->back().sameAs.value_or(inputs->size() - 1);
  return (*inputs)[owner].array.summarize();
}

std::string scalar(ElementType type, const std::string &word) {
  return parse({Parameter::scalar("x", type)}, {word});
}

Parameter buffer(ElementType type, unsigned rank) {
  return Parameter::buffer("", type, rank, Access::Read);
}

TEST(Inputs, IntegersTakeBothRanges) {
  EXPECT_EQ(scalar(I8, "255"), "i8 = -1");
  EXPECT_EQ(scalar(I8, "-128"), "i8 = -128");
  EXPECT_EQ(scalar(I32, "010"), "i32 = 10");
  EXPECT_EQ(scalar(I32, "-0x10"), "i32 = -16");
  EXPECT_EQ(scalar(I1, "true"), "i1 = true");
  EXPECT_EQ(scalar(Index, "-9223372036854775808"),
            "index = -9223372036854775808");
  for (const char *word : {"256", "-129", "18446744073709551617"})
    EXPECT_THAT(scalar(I8, word), HasSubstr("does not fit in i8"));
  for (const char *word : {"", "1.5", "--1", "rand:3"})
    EXPECT_THAT(scalar(I8, word), HasSubstr("is not an integer"));
}

TEST(Inputs, Floats) {
  EXPECT_EQ(scalar(F32, "0.1"), "f32 = 0.1");
  EXPECT_EQ(scalar(F16, "-inf"), "f16 = -inf");
  EXPECT_EQ(scalar(F64, "1e-400"), "f64 = 0");
  EXPECT_THAT(scalar(F16, "65520"), HasSubstr("does not fit in f16"));
  EXPECT_THAT(scalar(F64, "1e400"), HasSubstr("does not fit in f64"));
  EXPECT_THAT(scalar(F32, "1,5"), HasSubstr("is not a number"));
}

TEST(Inputs, Shapes) {
  EXPECT_EQ(parse({buffer(F16, 2)}, {"iota:2x2"}), "f16[2x2] = [0, 1, 2, 3]");
  EXPECT_EQ(parse({buffer(I8, 2)}, {"rand:0x3"}), "i8[0x3] = []");
  EXPECT_EQ(parse({buffer(I8, 0)}, {"zeros:"}), "i8 = 0");
  for (const char *word : {"zeros:2x", "zeros:-1", "zeros:x", "zeros:a"})
    EXPECT_THAT(parse({buffer(I8, 1)}, {word}), HasSubstr("is not a shape"));
  EXPECT_THAT(parse({buffer(I8, 1)}, {"zeros:2x2"}),
              HasSubstr("rank 2, not 1"));
  EXPECT_THAT(parse({buffer(I8, 2)}, {"zeros:4294967296x4294967296"}),
              HasSubstr("larger than this machine's memory"));
}

TEST(Inputs, SharedBuffers) {
  std::vector<Parameter> three(3, buffer(I8, 1));
  EXPECT_EQ(parse(three, {"same:1", "iota:2", "same:0"}), "i8[2] = [0, 1]");
  EXPECT_THAT(parse(three, {"same:1", "same:0", "iota:2"}),
              HasSubstr("circle"));
  EXPECT_THAT(parse(three, {"iota:2", "iota:2", "same:3"}),
              HasSubstr("names no parameter"));
  EXPECT_THAT(parse({buffer(I8, 1), buffer(F32, 1)}, {"iota:2", "same:0"}),
              HasSubstr("another element type"));
  EXPECT_THAT(
      parse({Parameter::scalar("", I8), buffer(I8, 0)}, {"1", "same:0"}),
      HasSubstr("is a scalar"));
}

} // namespace
