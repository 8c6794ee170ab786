// Shapes of arrays and of groups, as plain functions.

#include "lib/Runtime/Common/Grid.h"
#include "lib/Runtime/Common/LayoutView.h"
#include "test/Unit/Results.h"

#include <random>
#include <set>
#include <utility>

namespace multiramp::test {
namespace {

using enum ElementType;

/// The first byte of each element, in row-major order.
std::vector<int64_t> listOffsets(const Layout &layout) {
  std::vector<int64_t> offsets = {0};
  for (size_t k = 0; k < layout.sizes.size(); ++k)
    for (int64_t outer : std::exchange(offsets, {}))
      for (int64_t i = 0; i < layout.sizes[k]; ++i)
        offsets.push_back(outer +
                          i * layout.strides[k] * byteSize(layout.type));
  return offsets;
}

std::set<int64_t> listBytes(const Layout &layout, int64_t base) {
  std::set<int64_t> bytes;
  for (int64_t offset : listOffsets(layout))
    for (size_t n = 0; n < byteSize(layout.type); ++n)
      bytes.insert(base + offset + n);
  return bytes;
}

Layout makeRandomLayout(std::mt19937 &random) {
  Layout layout{random() % 2 ? I8 : I32};
  for (unsigned rank = random() % 4; rank > 0; --rank) {
    layout.sizes.push_back(random() % 20 == 0 ? 0 : 1 + random() % 3);
    layout.strides.push_back(static_cast<int>(random() % 13) - 4);
  }
  return layout;
}

TEST(LayoutView, AgreesWithListingTheBytes) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 3000; ++round) {
    SCOPED_TRACE(round);
    Layout a = makeRandomLayout(random), b = makeRandomLayout(random);
    int64_t distance = static_cast<int>(random() % 41) - 20;
    std::set<int64_t> bytes = listBytes(a, 0);
    bool sharesAByte = false;
    for (int64_t byte : listBytes(b, distance))
      sharesAByte |= bytes.contains(byte);
    ASSERT_EQ(runtime::certainlyOverlap(a, b, distance), sharesAByte);

    runtime::LayoutView shape(a);
    runtime::ByteRange span = must(shape.measure());
    ASSERT_EQ(span.size(),
              bytes.empty() ? 0 : *bytes.rbegin() + 1 - span.begin);
    ASSERT_EQ(shape.fillsItsSpan(), std::ssize(bytes) == span.size() &&
                                        shape.countBytes() == span.size());
    std::vector<int64_t> visited;
    shape.forEachRun([&](runtime::ByteRange run, int64_t) {
      for (int64_t at = run.begin; at < run.end; at += byteSize(a.type))
        visited.push_back(at);
    });
    ASSERT_EQ(visited, listOffsets(a));
  }
}

TEST(GroupSize, FillsXFirstUnlessTheGridWouldNotFit) {
  DeviceLimits limits{.maxGroupSize = {1024, 1024, 64}};
  auto fit = [&](Size3 items, int64_t most = 1024) {
    return toString(runtime::fitGroup(items, 256, most, limits));
  };
  EXPECT_EQ(fit({0}), "1x1x1");
  EXPECT_EQ(fit({2, 5}), "2x5x1");
  EXPECT_EQ(fit({7, 13, 99}), "7x13x2");
  EXPECT_EQ(fit({1, 1, 999}), "1x1x64");
  EXPECT_EQ(fit({262144, 256}), "256x1x1");
  EXPECT_EQ(fit({262144, 256}, 48), "48x1x1");
  EXPECT_EQ(fit({256, 262144}), "32x8x1");
  EXPECT_EQ(fit({256, 262144}, 6), "1x6x1");
  EXPECT_EQ(fit({1 << 25}), "1024x1x1");
  EXPECT_EQ(fit({INT64_MAX, INT64_MAX}), "256x1x1");
}

} // namespace
} // namespace multiramp::test
