#include "lib/Frontend/NestingScan.h"

#include <gmock/gmock.h>

using namespace multiramp;
using testing::HasSubstr;

namespace {

std::string repeat(const std::string &text, size_t count) {
  std::string result;
  while (count-- > 0)
    result += text;
  return result;
}

std::string faultOf(const std::string &text) {
  std::optional<NestingFault> fault = scanNesting(text);
  return fault ? fault->message : "";
}

TEST(NestingScan, DepthOfEachBracket) {
  for (const char *open : {"(", "[", "{", "<", "(->", "(>="}) {
    EXPECT_EQ(faultOf(repeat(open, maxBracketDepth)), "");
    EXPECT_THAT(faultOf(repeat(open, maxBracketDepth + 1)), HasSubstr("256"));
  }
}

TEST(NestingScan, LongAffineExpressions) {
  for (const char *term : {" + d0", "-", " mod 2", " floordiv (s0 * 2)"})
    EXPECT_THAT(faultOf("(d0" + repeat(term, maxAffineOperators + 1) + ")"),
                HasSubstr("1024"));
  EXPECT_EQ(faultOf("(d0" + repeat(" + d0", maxAffineOperators) + ")"), "");
}

TEST(NestingScan, OrdinaryTextOfAnyLength) {
  for (const char *piece : {"// ((( ---\n", "\"(((\\\"((\" ", "-1.0e-3, ",
                            "(d0 - 1 <= 0) ", "%0 = arith.constant -1 : i32\n",
                            "memref<4xf32, strided<[-1]>>=", "(i32) -> (i32) "})
    EXPECT_EQ(faultOf("{" + repeat(piece + std::string(","), 5000) + "}"), "")
        << piece;
}

TEST(NestingScan, AnAliasIsAsDeepAsItsDefinition) {
  std::string deep = "#a = " + repeat("[", 200) + repeat("]", 200) + "\n";
  EXPECT_EQ(faultOf(deep + "#b = " + repeat("[", 56) + "#a"), "");
  EXPECT_THAT(faultOf(deep + "#b = " + repeat("[", 57) + "#a"),
              HasSubstr("256"));
  // The ops that follow a definition are no part of it.
  EXPECT_EQ(faultOf("#a = 0 module " + repeat("{", 200) + repeat("}", 200) +
                    "#b = " + repeat("[", 200) + "#a"),
            "");
}

} // namespace
