#include "tools/Harness/Compare.h"

#include "lib/Support/Numbers.h"

#include <gtest/gtest.h>

#include <cmath>

using namespace multiramp;
using namespace multiramp::tools;

namespace {

std::vector<Output> row(const std::vector<double> &values) {
  Array array =
      *Array::zeros(ElementType::F32, {1, static_cast<int64_t>(values.size())});
  for (size_t n = 0; n < values.size(); ++n)
    array.setBits(n, encodeFloat(array.type, values[n]));
  return {{"arg0", array}};
}

std::string compare(const std::vector<double> &actual,
                    const std::vector<double> &reference, Tolerance tolerance) {
  Result<void> same = compareOutputs(row(actual), row(reference), tolerance);
  return same ? "" : same.error().message;
}

TEST(Compare, ExactMeansTheSameBitsButForNaN) {
  EXPECT_EQ(compare({NAN, 1}, {-NAN, 1}, {}), "");
  EXPECT_EQ(compare({1, 0.0, 3}, {1, -0.0, 2}, {}),
            "arg0[0, 1] is 0, but the interpreter gives -0; 2 of 3 elements "
            "differ");
}

TEST(Compare, BoundScalesWithTheArray) {
  EXPECT_EQ(compare({100.5, 0.25}, {100, 0}, {0.01}), "");
  EXPECT_NE(compare({100.5, 1}, {100, 0}, {0.01}), "");
  EXPECT_NE(compare({102, 0}, {100, 0}, {0.01}), "");
}

TEST(Compare, NoBoundExcusesInfinityOrNaN) {
  EXPECT_NE(compare({1e30}, {INFINITY}, {1}), "");
  EXPECT_NE(compare({NAN}, {1}, {1}), "");
  EXPECT_NE(compare({INFINITY, 5}, {INFINITY, 1}, {0.5}), "");
}

TEST(Compare, OnlyADenormalMayBeFlushed) {
  EXPECT_EQ(compare({0}, {1e-40}, {.allowsFlush = true}), "");
  EXPECT_NE(compare({0}, {1e-37}, {.allowsFlush = true}), "");
  EXPECT_NE(compare({0}, {1e-40}, {}), "");
}

} // namespace
