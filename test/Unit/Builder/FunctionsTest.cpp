// Calls, and arrays as results.

#include "test/Unit/Builder/Fixture.h"

using namespace multiramp;
using namespace multiramp::test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

namespace {

using Functions = OnEachDevice;
RUN_ON_EACH_DEVICE(Functions);

/// Returns a new array with each element of a vector times a number.
Builder defineScale() {
  Builder scale = Builder::function("scale");
  Array x = scale.input<int>(1);
  Value factor = scale.scalar<int>();
  Array y = scale.scratch<int>({x.dim(0)});
  scale.parallel(x.dim(0), lanes(8),
                 [&](const Value &i) { y(i) = factor * x(i); });
  scale.result(y);
  return scale;
}

TEST_P(Functions, TakeViewsAndReturnArrays) {
  Builder scale = defineScale();
  Array matrix = b.input<int>(2);
  Array row = b.call(scale, {matrix.pick(0, 1), 2})[0].getArray();
  Array column = b.call(scale, {matrix.pick(1, 0), row(0)})[0].getArray();
  b.result(row);
  b.result(column);
  Ints elements = iota(6, 1);
  EXPECT_THAT(call({asMatrix(elements, 2)}),
              ElementsAre(Ints{8, 10, 12}, Ints{8, 32}));
  EXPECT_EQ(kernel.getSignature().resultSizes[0], std::vector{kDynamic});
}

TEST_P(Functions, CallEachOtherInLoopsWithLanes) {
  Builder lookUp = Builder::function("program");
  lookUp.result(lookUp.table(Ints{5, 7})(lookUp.scalar<int>() & 1));
  Builder put = Builder::function("program");
  Array target = put.output<int>(1);
  Value at = put.scalar(ScalarType::Index), value = put.scalar<int>();
  target(at) = value + put.call(lookUp, {value})[0].getValue();

  Array x = b.input<int>(1), y = b.scratch<int>({x.dim(0)});
  Variable offset = b.variable(10);
  b.parallel(x.dim(0), lanes(8),
             [&](const Value &i) { b.call(put, {y, i, x(i)}); });
  b.call(put, {y, 0, offset});
  b.result(y);
  EXPECT_THAT(call({iota(4)}), ElementsAre(Ints{15, 8, 7, 10}));
  EXPECT_ERROR(tryCall({Ints()}), "out of bounds");
  EXPECT_THAT(explainOnCpu(),
              AllOf(HasSubstr("is dense"), Not(HasSubstr("strided"))));
}

TEST_P(Functions, ReturnAnArrayInEachIteration) {
  Builder scale = defineScale();
  Array x = b.input<int>(1), sums = b.scratch<int>({3});
  b.parallel(3, [&](const Value &k) {
    Array scaled = b.call(scale, {x, cast<int>(k)})[0].getArray();
    b.loop(scaled.dim(0), [&](const Value &i) { sums(k) += scaled(i); });
  });
  b.result(sums);
  EXPECT_THAT(call({iota(5)}), ElementsAre(Ints{0, 10, 20}));
}

TEST_P(Functions, CheckTheSizesThatTheyState) {
  Builder third = Builder::function("third");
  third.result(third.input<int>({3})(2));
  returnAll({b.call(third, {b.input<int>(1)})[0].getValue()});
  EXPECT_THAT(call({iota(3)}), ElementsAre(Ints{2}));
  EXPECT_ERROR(tryCall({iota(4)}), "a size of 4");
}

TEST_P(Functions, ServeAHandScheduledKernel) {
  Builder lookUp = Builder::function("lookUp");
  lookUp.result(lookUp.input<int>(1)(lookUp.scalar(ScalarType::Index)) + 1);
  Builder grid = Builder::handScheduled("grid");
  Array out = grid.output<int>(1),
        shared = grid.local<int>({2, 2}).reshape({4});
  Value id = grid.query(Query::GlobalId);
  shared(3 - id) = grid.call(lookUp, {out, id})[0].getValue();
  grid.barrier();
  out(id) = shared(id);
  Ints elements = iota(4);
  must(runner->queue.launch(runner->compile(grid), Grid::groups({1}, {4}),
                            {elements}));
  EXPECT_THAT(elements, ElementsAre(4, 3, 2, 1));
}

TEST_P(Functions, AResultReplacesItsPlaceOnlyOnSuccess) {
  Array x = b.input<int>(1), y = b.scratch<int>({x.dim(0) - 1});
  b.parallel(y.dim(0), [&](const Value &i) { y(i) = x(i + 1) - x(i); });
  b.result(y);
  kernel = runner->compile(b);
  Queue &queue = runner->queue;
  Buffer values = must(runner->device.upload(Ints{1, 4, 9}));
  for (const Ints &expected : {Ints{3, 5}, Ints{2}, Ints{}}) {
    must(queue.call(kernel, {values}, {&values}));
    EXPECT_EQ(readInts(values), expected);
  }
  EXPECT_ERROR(queue.call(kernel, {values}, {&values}), "size of -1");
  EXPECT_EQ(values.getLayout().sizes, std::vector<int64_t>{0});
  EXPECT_ERROR(queue.call(kernel, {values}, {values}),
               "needs a place for a new buffer");
  EXPECT_ERROR(queue.call(kernel, {&values}, {&values}), "suits only a result");
  EXPECT_ERROR(queue.call(kernel, {values}),
               "has 1 result, but got places for 0");
}

TEST_P(Functions, AFailedCheckSpoilsEveryResult) {
  Array x = b.input<int>(1), first = b.scratch<int>({1});
  first(0) = x(0);
  b.result(first);
  Array gathered = b.scratch<int>({x.dim(0)});
  b.parallel(x.dim(0), [&](const Value &i) { gathered(i) = x(x(i)); });
  b.result(gathered);
  Buffer at = must(runner->device.upload(Ints{0, 2})), one, other;
  Result<void> called =
      runner->queue.call(runner->compile(b), {at}, {&one, &other});
  for (const Buffer &result : {one, other})
    EXPECT_THAT(called ? errorOf(result.read<int>()) : errorOf(called),
                HasSubstr("out of bounds"));
}

TEST_P(Functions, AResultThatIsTooLargeIsAnError) {
  b.result(b.scratch<int>({b.scalar<int64_t>()}));
  EXPECT_ERROR(tryCall({int64_t{1} << 50}), "cannot allocate");
  EXPECT_THAT(call({2}), ElementsAre(Ints{0, 0}));
}

TEST_P(Functions, AProfileAddsUpUntilItIsTaken) {
  b.setLocation({"f.dsl", 4, 2});
  Array y = b.scratch<int>({b.scalar<int>()});
  b.parallel(y.dim(0), [&](const Value &i) { y(i) = cast<int>(i); });
  b.result(y);
  kernel = runner->compile(b, {.profile = true});
  EXPECT_THAT(call({3}), ElementsAre(iota(3)));
  std::vector<NestTime> once = runner->queue.takeProfile();
  call({3});
  call({3});
  std::vector<NestTime> twice = runner->queue.takeProfile();
  ASSERT_EQ(once.size(), 1U);
  ASSERT_EQ(twice.size(), 1U);
  EXPECT_EQ(once[0].location, (SourceLocation{"f.dsl", 4, 2}));
  EXPECT_EQ(twice[0].runs, 2 * once[0].runs);
  EXPECT_TRUE(runner->queue.takeProfile().empty());
}

} // namespace
