// What the work-items of a group share: memory, barriers, atomics, sub-groups.

#include "lib/Support/Numbers.h"
#include "test/Conformance/Conformance.h"

#include <algorithm>
#include <set>

namespace multiramp::test {
namespace {

constexpr Size3 kGroupSizes[] = {{1}, {3, 5, 7}, {16, 4, 2}, {37}};

TEST_P(Conformance, TwoLocalAllocationsNeverAlias) {
  Kernel kernel = load({"memory", "two_locals"});
  for (Size3 size : kGroupSizes) {
    int32_t items = product(size), total = 6 * items;
    Buffer mirrored = make(iota(total), {6, items});
    Buffer rotated = make(iota(total, 5000), {6, items});
    must(queue.launch(kernel, Grid::groups({6}, size), {mirrored, rotated}));
    Ints a = readInts(mirrored), b = readInts(rotated);
    for (int32_t n = 0; n < total; ++n) {
      int32_t first = n / items * items;
      ASSERT_EQ(a[n], first + items - 1 - n % items) << toString(size);
      ASSERT_EQ(b[n], 5000 + first + (n + 1) % items) << toString(size);
    }
  }
}

TEST_P(Conformance, ABarrierMakesGlobalWritesVisible) {
  Kernel kernel = load({"memory", "rotate"});
  for (Size3 size : kGroupSizes) {
    int32_t items = product(size);
    Buffer rows = make(iota(6 * items), {6, items});
    must(queue.launch(kernel, Grid::groups({6}, size), {rows, 11}));
    Ints values = readInts(rows);
    for (int32_t n = 0; n < 6 * items; ++n)
      ASSERT_EQ(values[n], n / items * items + (n + 11) % items)
          << toString(size);
  }
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

std::vector<ElementType> getAtomicTypes(const FeatureSet &features) {
  std::vector<ElementType> types;
  if (features.has(Feature::Atomics32))
    types = {ElementType::I32, ElementType::F32};
  if (features.has(Feature::Atomics64))
    types.push_back(ElementType::I64);
  if (features.has(Feature::Atomics64) && features.has(Feature::Float64))
    types.push_back(ElementType::F64);
  return types;
}

/// The bits of `first`, `first + 1` and so on, which rise as the numbers do.
std::vector<uint64_t> countFrom(ElementType type, int first, size_t count) {
  std::vector<uint64_t> bits(count);
  for (uint64_t &value : bits)
    value = isFloat(type) ? encodeFloat(type, first++) : first++;
  return bits;
}

TEST_P(Conformance, AnAtomicAddGivesEachWorkItemItsOwnTicket) {
  if (!info.features.has(Feature::Atomics32))
    GTEST_SKIP() << "the device has no atomics";
  constexpr int groups = 40, items = 50, total = groups * items;
  Grid grid = Grid::groups({groups}, {items});
  for (ElementType type : getAtomicTypes(info.features)) {
    SCOPED_TRACE(toString(type));
    Buffer counter = makeBits(type, countFrom(type, 7, 1), {1});
    Buffer tickets = must(device.allocate(type, {total}));
    must(queue.launch(load({"memory", "take_tickets", type}), grid,
                      {counter, 1, tickets}));
    std::vector<uint64_t> bits = readBits(tickets);
    std::ranges::sort(bits);
    EXPECT_EQ(bits, countFrom(type, 7, total));
    EXPECT_EQ(readBits(counter), countFrom(type, 7 + total, 1));

    must(queue.launch(load({"memory", "take_local_tickets", type}), grid,
                      {0, 1, tickets}));
    for (int group = 0; group < groups; ++group) {
      bits = readBits(slice(tickets, group * items, items));
      std::ranges::sort(bits);
      ASSERT_EQ(bits, countFrom(type, 0, items));
    }
  }
}

TEST_P(Conformance, ExactlyOneCompareAndSwapWins) {
  if (!info.features.has(Feature::Atomics32))
    GTEST_SKIP() << "the device has no atomics";
  constexpr int total = 9 * 33;
  for (ElementType type : getAtomicTypes(info.features)) {
    SCOPED_TRACE(toString(type));
    Kernel kernel = load({"memory", "claim", type});
    std::vector<uint64_t> offers = countFrom(type, 1, total);
    Buffer cell = makeBits(type, {0}, {1});
    Buffer bids = makeBits(type, offers, {total});
    must(queue.launch(kernel, Grid::groups({9}, {33}), {cell, 0, bids}));
    uint64_t winner = readBits(cell)[0];
    std::vector<uint64_t> expected(total, winner);
    expected.at(std::ranges::find(offers, winner) - offers.begin()) = 0;
    EXPECT_EQ(readBits(bids), expected);

    if (isFloat(type)) {
      cell = makeBits(type, {0}, {1});
      must(queue.launch(kernel, Grid::groups({9}, {33}), {cell, -0.0, bids}));
      EXPECT_EQ(readBits(cell)[0], 0U) << "floats compare by their bits";
    }
  }
}

//===----------------------------------------------------------------------===//
// Sub-groups
//===----------------------------------------------------------------------===//

/// How many work-items of a group are in one of its sub-groups.
int64_t countLanes(int64_t items, int64_t width, int64_t subgroup) {
  return std::min(width, items - subgroup * width);
}

TEST_P(Conformance, SubgroupsPartitionAGroupOrAreRefused) {
  Result<Kernel> kernel = GetParam().load({"subgroups", "places"}, device);
  int64_t width = info.limits.subgroupWidth;
  if (width == 0) {
    EXPECT_ERROR(kernel, "group");
    return;
  }
  for (Size3 size : kGroupSizes) {
    SCOPED_TRACE(toString(size));
    int64_t items = product(size), count = (items + width - 1) / width;
    Buffer out = must(device.allocate(ElementType::Index, {2, items, 7}));
    must(queue.launch(must(kernel), Grid::groups({2}, size), {out}));
    std::vector<int64_t> all = must(out.read<int64_t>());
    std::set<std::array<int64_t, 3>> places;
    for (int64_t n = 0; n < 2 * items; ++n) {
      std::vector<int64_t> row(&all[7 * n], &all[7 * n] + 7);
      int64_t subgroup = row[0], lane = row[1];
      int64_t lanes = countLanes(items, width, subgroup);
      ASSERT_TRUE(subgroup >= 0 && lane >= 0 && lane < lanes);
      ASSERT_EQ(row, (std::vector{subgroup, lane, width, count, lanes, subgroup,
                                  lane}));
      ASSERT_TRUE(places.insert({n / items, subgroup, lane}).second);
    }
  }
}

TEST_P(Conformance, AShuffleReadsTheLaneThatItNames) {
  if (!info.canShuffle(ElementType::I32))
    GTEST_SKIP() << "the device has no shuffles";
  int64_t width = info.limits.subgroupWidth, offset = 3;
  int64_t items = std::min(3 * width - 1, info.limits.maxGroupItems - 1);
  int64_t count = (items + width - 1) / width, slots = count * width;
  Ints sources(width);
  for (int64_t lane = 0; lane < width; ++lane)
    sources[lane] = (3 * lane + 1) % width;

  for (ElementType type : kAllTypes) {
    // `gpu.shuffle` takes no index.
    if (type == ElementType::Index || !info.canShuffle(type) || !supports(type))
      continue;
    std::vector<uint64_t> in = makePattern(type, slots);
    Buffer out = must(device.allocate(type, {4, count, width}));
    must(queue.launch(
        load({"subgroups", "shuffle", type}), Grid::groups({1}, {items}),
        {makeBits(type, in, {count, width}), sources, offset, out}));
    std::vector<uint64_t> bits = readBits(out);
    for (int64_t n = 0; n < 4 * items; ++n) {
      int64_t mode = n / items, slot = n % items, lane = slot % width;
      int64_t source = std::array<int64_t, 4>{
          sources[lane], lane ^ offset, lane - offset, lane + offset}[mode];
      // What comes from a missing lane is unspecified.
      if (source >= 0 && source < countLanes(items, width, slot / width))
        ASSERT_EQ(bits[mode * slots + slot], in[slot - lane + source])
            << toString(type) << ", mode " << mode << ", slot " << slot;
    }
  }
}

TEST_P(Conformance, ASubgroupBarrierMakesWritesVisible) {
  int64_t width = info.limits.subgroupWidth;
  if (width == 0)
    GTEST_SKIP() << "the device has no sub-groups";
  Kernel kernel = load({"subgroups", "exchange"});
  for (Size3 size : kGroupSizes) {
    int64_t items = product(size), count = (items + width - 1) / width;
    Buffer rows = make(iota(count * width), {count, width});
    must(queue.launch(kernel, Grid::groups({1}, size), {rows}));
    Ints values = readInts(rows);
    for (int64_t slot = 0; slot < items; ++slot) {
      int64_t lane = slot % width;
      ASSERT_EQ(values[slot],
                slot - lane +
                    (lane + 2) % countLanes(items, width, slot / width))
          << toString(size);
    }
  }
}

} // namespace
} // namespace multiramp::test
