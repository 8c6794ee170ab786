// Grids, index queries and arguments.

#include "test/Conformance/Conformance.h"

namespace multiramp::test {
namespace {

using WordVector = std::vector<int64_t>;

/// What the kernel `queries` leaves in an array of `room` that was all -1.
WordVector predictQueries(Size3 count, Size3 size, Size3 room) {
  WordVector words;
  for (int64_t n = 0; n < product(room); ++n) {
    Size3 id{n % room.x, n / room.x % room.y, n / room.x / room.y};
    bool runs = id.x < count.x * size.x && id.y < count.y * size.y &&
                id.z < count.z * size.z;
    for (int query = 0; query < 5; ++query) {
      for (size_t axis = 0; axis < 3; ++axis) {
        int64_t answers[] = {id[axis] % size[axis], id[axis] / size[axis],
                             size[axis], count[axis], id[axis]};
        words.push_back(runs ? answers[query] : -1);
      }
    }
  }
  return words;
}

TEST_P(Conformance, ReportsTheRequiredLimits) {
  DeviceLimits least;
  for (size_t axis = 0; axis < 3; ++axis) {
    EXPECT_GE(info.limits.maxGroupSize[axis], least.maxGroupSize[axis]);
    EXPECT_GE(info.limits.maxGroupCount[axis], least.maxGroupCount[axis]);
  }
  EXPECT_GE(info.limits.maxGroupItems, least.maxGroupItems);
  EXPECT_GE(info.limits.maxLocalBytes, least.maxLocalBytes);
  EXPECT_NE(info.name, "");
  EXPECT_EQ(info.features.has(Feature::Subgroups),
            info.limits.subgroupWidth > 0);
}

TEST_P(Conformance, EachWorkItemKnowsItsPlace) {
  Kernel kernel = load({"indices", "queries"});
  struct LaunchCase {
    Grid grid;
    Size3 count;
  };
  const Size3 room{16, 16, 15};
  for (auto [grid, count] : {
           LaunchCase{Grid::groups({3, 5, 7}, {4, 3, 2}), {3, 5, 7}},
           LaunchCase{Grid::groups({2, 1, 1}, {1, 5, 7}), {2, 1, 1}},
           // Rounded up, and not masked.
           LaunchCase{Grid::ndrange({13, 7, 3}, Size3{4, 3, 2}), {4, 3, 2}},
           LaunchCase{Grid::ndrange({8, 9, 10}, Size3{4, 3, 2}), {2, 3, 5}},
       }) {
    Buffer out = make(WordVector(product(room) * 15, -1), {15, 16, 16, 15});
    must(queue.launch(kernel, grid, {out}));
    EXPECT_EQ(must(out.read<int64_t>()),
              predictQueries(count, *grid.groupSize, room))
        << toString(count) << " groups of " << toString(*grid.groupSize);
  }
}

TEST_P(Conformance, AZeroInAnyDimensionLaunchesNothing) {
  Kernel kernel = load({"arguments", "add"});
  Buffer data = make(iota(8));
  for (size_t axis = 0; axis < 3; ++axis) {
    Size3 empty{2, 2, 2};
    empty[axis] = 0;
    for (Grid grid : {Grid::groups(empty, {2}), Grid::groups({2}, empty),
                      Grid::ndrange(empty), Grid::ndrange({8}, empty)})
      must(queue.launch(kernel, grid, {data, data, 1}));
  }
  must(queue.launch(kernel, Grid::ndrange({0}), {make({}), make({}), 1}));
  EXPECT_EQ(queue.getStatistics().dispatches, 0);
  EXPECT_EQ(readInts(data), iota(8));
}

TEST_P(Conformance, BadSizesAreRefused) {
  Kernel kernel = load({"arguments", "add"});
  Buffer data = make(iota(8));
  auto launch = [&](Grid grid) {
    return queue.launch(kernel, grid, {data, data, 1});
  };
  for (size_t axis = 0; axis < 3; ++axis) {
    auto along = [&](int64_t extent) {
      Size3 size;
      size[axis] = extent;
      return size;
    };
    EXPECT_ERROR(launch(Grid::ndrange(along(-1))), "negative");
    EXPECT_ERROR(launch(Grid::ndrange({8}, along(-1))), "negative");
    EXPECT_ERROR(launch(Grid::groups(along(-1), {0})), "negative");
    EXPECT_ERROR(
        launch(Grid::groups({1}, along(info.limits.maxGroupSize[axis] + 1))),
        "exceeds");
    EXPECT_ERROR(
        launch(Grid::groups(along(info.limits.maxGroupCount[axis] + 1), {1})),
        "exceeds");
    EXPECT_ERROR(launch(Grid::ndrange(along(INT64_MAX), along(2))), "overflow");
  }
  int64_t huge = int64_t{1} << 32;
  EXPECT_ERROR(launch(Grid::groups({huge, huge}, {1})), "overflow");
  EXPECT_ERROR(launch(Grid::groups({1}, {huge, huge})), "overflow");
  EXPECT_ERROR(launch(Grid::groups({1}, {must(kernel.getMaxGroupItems()), 2})),
               "exceeds");
  EXPECT_EQ(queue.getStatistics().dispatches, 0);
  EXPECT_EQ(readInts(data), iota(8));
}

TEST_P(Conformance, TheLargestAndTheRecommendedGroupsRun) {
  Kernel kernel = load({"arguments", "add"});
  int64_t most = must(kernel.getMaxGroupItems());
  EXPECT_LE(most, info.limits.maxGroupItems);
  int64_t widest = std::min(most, info.limits.maxGroupSize.x);
  Buffer data = make(iota(3 * widest));
  must(queue.launch(kernel, Grid::groups({3}, {widest}), {data, data, 1}));
  EXPECT_EQ(readInts(data), iota(3 * widest, 1));

  for (Size3 items : {Size3{5}, Size3{3, 1000, 7}, Size3{1 << 20}}) {
    for (int64_t bound : {int64_t{1}, int64_t{48}, INT64_MAX}) {
      Size3 size = must(kernel.getRecommendedGroupSize(items, bound));
      EXPECT_LE(product(size), std::min({bound, most, product(items)}));
      EXPECT_GE(product(size), std::min<int64_t>(bound, 2));
    }
  }
  EXPECT_FALSE(kernel.getRecommendedGroupSize({5}, 0));
  data = make(iota(8));
  must(queue.launch(kernel, Grid::ndrange({5}), {data, data, 10}));
  EXPECT_EQ(readInts(data), (Ints{10, 11, 12, 13, 14, 5, 6, 7}));
}

TEST_P(Conformance, AKernelMayFixItsGroupSize) {
  Kernel kernel = load({"indices", "fixed_size"});
  EXPECT_EQ(must(kernel.getMaxGroupItems()), 24);
  EXPECT_EQ(must(kernel.getRecommendedGroupSize({99})), (Size3{4, 3, 2}));
  Buffer visits = make(Ints(10 * 9 * 8), {10, 9, 8});
  EXPECT_ERROR(queue.launch(kernel, Grid::groups({1}, {2, 3, 4}), {visits}),
               "is compiled for the group size 4x3x2");
  must(queue.launch(kernel, Grid::ndrange({5, 7, 9}), {visits}));
  EXPECT_EQ(readInts(visits), Ints(10 * 9 * 8, 1));
}

TEST_P(Conformance, AQueryCastToANarrowTypeWraps) {
  if (!info.features.has(Feature::Int8))
    GTEST_SKIP() << "the device has no 8-bit integers";
  Kernel kernel = load({"indices", "narrow"});
  int size = must(kernel.getMaxGroupItems()) >= 384 ? 384 : 128;
  Ints locals(384), globals(384);
  must(queue.launch(kernel, Grid::ndrange({384}, Size3{size}),
                    {locals, globals}));
  for (int i = 0; i < 384; ++i) {
    ASSERT_EQ(locals[i], static_cast<int8_t>(i % size));
    ASSERT_EQ(globals[i], i % 256);
  }
}

/// Neighbouring work-items write neighbouring elements, bytes included, in
/// views that start at an odd element.
TEST_P(Conformance, EveryTypeWorksOrItsFeatureIsNamed) {
  for (ElementType type : kAllTypes) {
    SCOPED_TRACE(toString(type));
    Result<Kernel> kernel =
        GetParam().load({"arguments", "interleave", type}, device);
    if (!kernel && !supports(type)) {
      EXPECT_ERROR(kernel, "needs");
      continue;
    }
    std::vector<uint64_t> bits = makePattern(type, 80);
    Buffer data = makeBits(type, bits, {80});
    must(queue.launch(must(kernel), Grid::groups({5}, {7}),
                      {Argument::scalar(type, &bits[0]), slice(data, 1, 35),
                       slice(data, 43, 35)}));
    for (size_t i = 0; i < 35; ++i)
      bits[43 + i] = bits[i % 2 ? 0 : 1 + i];
    EXPECT_EQ(readBits(data), bits);
  }
}

TEST_P(Conformance, ManyArgumentsArriveInEachOfManyLaunches) {
  constexpr int64_t launches = 500;
  Kernel kernel = load({"arguments", "many_scalars"});
  queue = must(device.createQueue({.maxBatchCommands = launches}));
  WordVector expected(20 * launches);
  Buffer out = make(expected, {20 * launches});
  for (int64_t n = 0; n < 20 * launches; ++n)
    expected[n] = n % 2 ? -(n << 33) : -n;
  for (int64_t first = 0; first < 20 * launches; first += 20) {
    Buffer row = slice(out, first, 20);
    std::vector<Argument> arguments = {row};
    for (int64_t value : std::span(expected).subspan(first, 20))
      arguments.emplace_back(value);
    must(queue.launch(kernel, Grid::groups({1}, {1}), arguments));
  }
  EXPECT_EQ(must(out.read<int64_t>()), expected);
}

TEST_P(Conformance, ViewsMayHaveAnyOffsetAndStrides) {
  Kernel kernel = load({"arguments", "negate_view"});
  Layout layout{ElementType::I32, {3, 5}, {-17, 2}};
  Ints host = iota(64), expected = host;
  for (int n = 0; n < 15; ++n)
    expected[41 - 17 * (n / 5) + 2 * (n % 5)] *= -1;
  Buffer all = make(host);
  Grid grid = Grid::groups({1, 3}, {5});
  must(queue.launch(kernel, grid, {must(all.view(41, layout))}));
  must(queue.launch(kernel, grid, {{&host[41], layout}}));
  EXPECT_EQ(readInts(all), expected);
  EXPECT_EQ(host, expected);
}

TEST_P(Conformance, AKernelReachesAcross256MiB) {
  constexpr int64_t count = 64 << 20;
  Buffer all = must(device.allocate(ElementType::I32, {count}));
  must(slice(all, 0, 3).write(iota(3, 1)));
  must(slice(all, count - 3, 3).write(iota(3, 4)));
  Buffer ends = must(all.view(0, {ElementType::I32, {2, 3}, {count - 3, 1}}));
  must(queue.launch(load({"arguments", "negate_view"}),
                    Grid::groups({1}, {3, 2}), {ends}));
  EXPECT_EQ(readInts(slice(all, 0, 3)), (Ints{-1, -2, -3}));
  EXPECT_EQ(readInts(slice(all, count - 3, 3)), (Ints{-4, -5, -6}));
}

TEST_P(Conformance, ALongLoopFinishesOrTheWaitNamesTheLimit) {
  Kernel kernel = load({"arguments", "long_loop"});
  int64_t limit = info.limits.maxLoopIterations;
  for (uint32_t steps : {60'000, 70'000, 1000}) {
    Buffer state = make(iota(3));
    must(queue.launch(kernel, Grid::groups({1}, {3}), {state, steps}));
    if (limit != 0 && steps > limit) {
      EXPECT_ERROR(queue.sync(), std::to_string(limit));
      EXPECT_ERROR(state.read<int32_t>(), "long_loop");
      continue;
    }
    Ints expected = iota(3);
    for (int32_t &value : expected)
      for (uint32_t step = 0; step < steps; ++step)
        value = value * 1664525U ^ step;
    EXPECT_EQ(readInts(state), expected);
  }
}

TEST_P(Conformance, AHostFunctionLaunchesKernels) {
  if (!GetParam().runsFunctions)
    GTEST_SKIP() << "the back end runs no functions";
  Kernel function = load({"function", "double_and_reverse"});
  Ints data = iota(6);
  int64_t total = -1;
  must(queue.call(function, {data, 2, 3}, {&total}));
  EXPECT_EQ(data, (Ints{4, 2, 0, 10, 8, 6}));
  EXPECT_EQ(total, 6);
  must(queue.call(function, {data, 0, 3}, {&total}));
  EXPECT_ERROR(queue.call(function, {data, -2, 3}, {&total}), "negative");
  EXPECT_ERROR(queue.call(function, {data, 1, 7}, {&total}), "has size 6");
  // Within the buffers, but past the largest group.
  Kernel plain = load({"function", "double_in_place"});
  Ints many = iota(1 << 20);
  EXPECT_ERROR(queue.call(plain, {many, 1 << 20}), "exceeds");
  EXPECT_EQ(data, (Ints{4, 2, 0, 10, 8, 6}));
  EXPECT_EQ(queue.getStatistics().dispatches, 2);
  EXPECT_ERROR(queue.launch(function, Grid::ndrange({1}), {data, 1, 1}),
               "is a function");
}

TEST_P(Conformance, ParallelLoopsRunAtAnyShapeWithoutAWait) {
  if (!GetParam().runsFunctions)
    GTEST_SKIP() << "the back end runs no functions";
  Kernel function = load({"loops", "subtract_sum"});
  Buffer sum = must(device.allocate(ElementType::I32, {}));
  const std::vector<int64_t> shapes[] = {
      {0, 3}, {2, 5}, {3, 257}, {70'000, 2}, {2, 70'000}};
  for (const std::vector<int64_t> &shape : shapes) {
    Ints values(shape[0] * shape[1]);
    for (size_t n = 0; n < values.size(); ++n)
      values[n] = n % 101;
    Buffer matrix = make(values, shape);
    QueueStatistics before = queue.getStatistics();
    must(queue.call(function, {7, matrix}, {sum}));
    EXPECT_EQ(queue.getStatistics().submits, before.submits);
    EXPECT_LE(queue.getStatistics().dispatches, before.dispatches + 3);

    int32_t total = std::accumulate(values.begin(), values.end(), 7);
    for (int32_t &value : values)
      value -= total;
    EXPECT_EQ(readInts(sum), Ints{total});
    EXPECT_TRUE(readInts(matrix) == values) << shape[0] << "x" << shape[1];
  }
}

} // namespace
} // namespace multiramp::test
