// Each construct of the Builder, run on each device.

#include "test/Unit/Builder/Fixture.h"

#include <algorithm>
#include <cmath>

using namespace multiramp;
using namespace multiramp::test;
using testing::Each;
using testing::ElementsAre;

namespace {

class Programs : public testing::TestWithParam<const char *>, public Runner {
protected:
  Programs() : Runner(GetParam()) {}
  Builder b{"program"};
};

INSTANTIATE_TEST_SUITE_P(Builder, Programs, testing::Values("cpu", "vulkan"),
                         [](const auto &info) { return info.param; });

Layout matrix(ElementType type, int64_t rows, int64_t columns) {
  return Layout::rowMajor(type, {rows, columns});
}

TEST_P(Programs, MatrixMultiply) {
  namespace mr = multiramp;
  // NOLINTBEGIN(readability-identifier-naming,performance-unnecessary-value-param)
  mr::Builder b("matmul", mr::FloatMode::Fast);
  auto A = b.input<float>(2), B = b.input<float>(2);
  auto C = b.output<float>(2);
  b.parallel(
      {C.dim(0), C.dim(1)}, mr::lanes(6, 64), [&](mr::Value i, mr::Value j) {
        b.loop(A.dim(1), [&](mr::Value r) { C(i, j) += A(i, r) * B(r, j); });
      });
  // NOLINTEND(readability-identifier-naming,performance-unnecessary-value-param)

  constexpr int m = 13, k = 7, n = 70;
  std::vector<float> lhs(m * k), rhs(k * n), out(m * n, 1), expected = out;
  std::iota(lhs.begin(), lhs.end(), -40);
  std::iota(rhs.begin(), rhs.end(), -200);
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      for (int r = 0; r < k; ++r)
        expected[i * n + j] += lhs[i * k + r] * rhs[r * n + j];
  call(b, {{lhs.data(), matrix(ElementType::F32, m, k)},
           {rhs.data(), matrix(ElementType::F32, k, n)},
           {out.data(), matrix(ElementType::F32, m, n)}});
  EXPECT_EQ(out, expected);
}

TEST_P(Programs, BeginEndFormRecordsWhatLambdasDo) {
  Array x = b.output<int>(1);
  b.parallel(x.dim(0), lanes(8),
             [&](const Value &i) { b.when(x(i) > 2, [&] { x(i) = 0; }); });

  Builder walker("program");
  Array y = walker.parameter(ScalarType::I32, 1, Access::ReadWrite);
  Values i = walker.beginParallel({walker.dim(y, 0)}, {{8}});
  walker.beginIf(walker.apply(Op::Gt, {walker.load(y, i), 2}));
  walker.store(y, i, 0);
  walker.endIf();
  walker.endParallel();
  EXPECT_EQ(walker.finish().bytes, b.finish().bytes);

  Ints values = iota(5);
  call(walker, {values});
  EXPECT_THAT(values, ElementsAre(0, 1, 2, 0, 0));
}

TEST_P(Programs, AnElementInAVariableIsACopy) {
  Array x = b.output<int>(1);
  auto first = x(0);
  x(0) = x(1);
  x(1) = first;
  Ints values = {1, 2};
  call(b, {values});
  EXPECT_THAT(values, ElementsAre(2, 1));
}

TEST_P(Programs, RangesHaveBeginsAndSteps) {
  Value step = b.scalar<uint8_t>();
  Array x = b.output<int>(1);
  b.loop(range(1, x.dim(0) - 1, step), lanes(4),
         [&](const Value &i) { x(i) = cast<int>(i); });
  Ints values(11, -1);
  call(b, {3, values});
  EXPECT_THAT(values, ElementsAre(-1, 1, -1, -1, 4, -1, -1, 7, -1, -1, -1));
}

TEST_P(Programs, VariablesPassThroughLoopsAndBranches) {
  Array x = b.input<int>(1);
  Variable best = b.variable(x(0)), where = b.variable<int>(0),
           others = b.variable(0);
  b.loop(x.dim(0), lanes(8), [&](const Value &i) {
    b.when(
        x(i) > best,
        [&] {
          best = x(i);
          where = cast<int>(i);
        },
        [&] { others += 1; });
  });
  for (const Variable *variable : {&best, &where, &others})
    b.result(*variable);
  int found[3] = {};
  call(b, {Ints{3, 1, 9, 4, 9, 2}}, {&found[0], &found[1], &found[2]});
  EXPECT_THAT(found, ElementsAre(9, 2, 5));
}

TEST_P(Programs, WhileBodyUsesTheValuesOfItsCondition) {
  Array x = b.output<uint32_t>(1);
  b.parallel(x.dim(0), lanes(8), [&](const Value &i) {
    Variable n = b.variable(x(i)), steps = b.variable(0U);
    b.beginWhile();
    Value now = n, half = now >> 1;
    b.beginDo(now != 1);
    n = select((now & 1) == 1, 3 * now + 1, half);
    steps += 1;
    b.endWhile();
    x(i) = steps;
  });
  std::vector<uint32_t> values = {1, 2, 3, 6, 7, 27};
  call(b, {values});
  EXPECT_THAT(values, ElementsAre(0, 1, 7, 8, 16, 111));
}

TEST_P(Programs, WhileWithoutVariables) {
  Array x = b.output<int>(0);
  b.loopWhile([&] { return x() > 100; }, [&] { x() /= 3; });
  int value = 2187;
  call(b, {&value});
  EXPECT_EQ(value, 81);
}

TEST_P(Programs, ParallelLoopsReduce) {
  Array x = b.input<int>(2);
  Variable sum = b.variable(5), least = b.variable(1000), odd = b.variable(0),
           rest = b.variable(0), all = b.variable(true);
  b.parallel(x.dim(0), [&](const Value &i) {
    b.parallel(x.dim(1), lanes(8), [&](const Value &j) {
      sum += x(i, j);
      b.reduce(least, Op::Min, x(i, j));
      b.when((x(i, j) & 1) == 1, [&] { odd += 1; });
      all &= x(i, j) < 999;
    });
    b.loop(2, [&](const Value &j) { rest -= x(i, j); });
    rest += 1;
  });
  for (const Variable *variable : {&sum, &least, &odd, &rest})
    b.result(*variable);
  b.result(cast<int>(all));
  Ints values = iota(30 * 21, 7);
  int found[5] = {};
  call(b, {{values.data(), matrix(ElementType::I32, 30, 21)}},
       {&found[0], &found[1], &found[2], &found[3], &found[4]});
  EXPECT_THAT(found, ElementsAre(5 + 630 * (7 + 636) / 2, 7, 315,
                                 30 - 30 * 15 - 42 * (29 * 30 / 2), 1));
}

TEST_P(Programs, AReductionInASerialLoopStartsFromTheLastOne) {
  Variable total = b.variable(1.0F);
  b.loop(3, [&](const Value &) {
    b.parallel(10, lanes(4), [&](const Value &i) { total += cast<float>(i); });
    total *= 2;
  });
  b.result(total);
  float found = 0;
  call(b, {}, {&found});
  EXPECT_EQ(found, (((1 + 45) * 2 + 45) * 2 + 45) * 2);
}

TEST_P(Programs, CombinersOfYourOwn) {
  Array x = b.input<uint32_t>(1);
  Value modulus = b.scalar<uint32_t>();
  auto gcd = [&](const Value &lhs, const Value &rhs) -> Value {
    Variable p = b.variable(lhs), q = b.variable(rhs);
    b.loopWhile([&] { return q != 0; },
                [&] {
                  Value rest = p % q;
                  p = q;
                  q = rest;
                });
    return p;
  };
  auto addModulo = [&](const Value &lhs, const Value &rhs) {
    return (lhs + rhs) % modulus;
  };
  Variable divisor = b.variable(0U), residue = b.variable(0U),
           serial = b.variable(0U);
  b.parallel(x.dim(0), [&](const Value &i) {
    b.reduce(divisor, gcd, x(i));
    b.reduce(residue, addModulo, x(i) % modulus);
  });
  b.loop(x.dim(0), [&](const Value &i) { b.reduce(serial, gcd, x(i)); });
  for (const Variable *variable : {&divisor, &residue, &serial})
    b.result(*variable);
  std::vector<uint32_t> values(500);
  std::iota(values.begin(), values.end(), 2);
  for (uint32_t &value : values)
    value *= 21;
  uint32_t found[3] = {};
  call(b, {values, 1000}, {&found[0], &found[1], &found[2]});
  EXPECT_THAT(
      found,
      ElementsAre(21, std::reduce(values.begin(), values.end()) % 1000, 21));
}

TEST_P(Programs, ScratchArrays) {
  Array x = b.output<int>(1);
  Array squares = b.scratch<int>({x.dim(0)}), table = b.scratch<int>({2});
  table(0) = 100;
  b.parallel(x.dim(0), lanes(8), [&](const Value &i) {
    Array powers = b.scratch<int>({3});
    powers(0) = 1;
    b.loop(range(1, powers.dim(0)),
           [&](const Value &k) { powers(k) = powers(k - 1) * x(i); });
    squares(i) = powers(2) + table(0);
  });
  b.parallel(x.dim(0),
             [&](const Value &i) { x(i) = squares(squares.dim(0) - 1 - i); });
  Ints values = iota(4, 1);
  call(b, {values});
  EXPECT_THAT(values, ElementsAre(116, 109, 104, 101));
}

TEST_P(Programs, LayoutsAndStaticSizes) {
  Array in =
      b.input<int>({kDynamic, 3}, {.name = "in", .order = Order::ColumnMajor});
  Array out = b.output<int>(
      2, {.name = "out", .order = Order::Strided, .noalias = true});
  b.parallel({in.dim(0), in.dim(1)}, lanes(4, 1),
             [&](const Values &at) { out(at) = in(at); });
  Kernel kernel = compile(b);

  Ints from = iota(6), to(12, -1);
  Layout columns = Layout::columnMajor(ElementType::I32, {2, 3});
  Layout spaced{ElementType::I32, {2, 3}, {6, 2}};
  must(queue.call(kernel, {{from.data(), columns}, {to.data(), spaced}}));
  EXPECT_THAT(to, ElementsAre(0, -1, 2, -1, 4, -1, 1, -1, 3, -1, 5, -1));
  EXPECT_ERROR(
      queue.call(kernel, {{from.data(), matrix(ElementType::I32, 2, 3)},
                          {to.data(), spaced}}),
      "'in'");
  EXPECT_ERROR(
      queue.call(kernel,
                 {{from.data(), Layout::columnMajor(ElementType::I32, {3, 2})},
                  {to.data(), spaced}}),
      "'in'");
  EXPECT_ERROR(queue.call(kernel, {{to.data(), columns}, {to.data(), spaced}}),
               "noalias");
}

TEST_P(Programs, ArraysMayOverlapByDefault) {
  Array from = b.input<int>(1), to = b.output<int>(1);
  b.loop(to.dim(0), lanes(8), [&](const Value &i) { to(i) = from(i); });
  Ints values = iota(20, 7);
  call(b, {std::span(values).first(19), std::span(values).last(19)});
  EXPECT_THAT(values, Each(7));
}

TEST_P(Programs, Atomics) {
  Array x = b.input<uint8_t>(1), bins = b.output<int>({256}),
        cells = b.output<int>(1);
  b.parallel(x.dim(0), lanes(8), [&](const Value &i) {
    b.atomic(bins, {x(i)}, Op::Add, 1);
    b.atomic(cells, {0}, Op::Max, cast<int>(x(i)));
    b.atomic(cells, {1}, Op::Sub, 2);
  });
  b.result(b.atomic(cells, {2}, Op::Assign, 5));
  b.result(b.compareAndSwap(cells, {2}, 5, 6));
  b.compareAndSwap(cells, {2}, 5, 7);
  Ints counts(256), values = {0, 0, 9};
  int old[2] = {};
  call(b, {std::vector<uint8_t>{200, 3, 200, 255, 200}, counts, values},
       {&old[0], &old[1]});
  EXPECT_THAT((Ints{counts[3], counts[200], counts[255]}),
              ElementsAre(1, 3, 1));
  EXPECT_THAT(values, ElementsAre(255, -10, 6));
  EXPECT_THAT(old, ElementsAre(9, 5));
}

TEST_P(Programs, HandScheduledGroups) {
  b = Builder::handScheduled("mirror", FloatMode::Exact, Size3{4});
  Array x = b.output<int>(1), shared = b.local<int>({4});
  Value item = b.query(Query::LocalId), global = b.query(Query::GlobalId);
  shared(item) = x(global);
  b.barrier();
  Value group = b.query(Query::GroupId);
  Value items = b.query(Query::GlobalSize);
  Value tag = group * 100 + items * 1000 * b.query(Query::GroupCount, 2);
  x(global) = shared(b.query(Query::GroupSize) - 1 - item) + cast<int>(tag);
  Ints values = iota(8);
  Kernel kernel = compile(b);
  must(queue.launch(kernel, Grid::ndrange({8}), {values}));
  EXPECT_THAT(values,
              ElementsAre(8003, 8002, 8001, 8000, 8107, 8106, 8105, 8104));
  EXPECT_FALSE(queue.launch(kernel, Grid::groups({1}, {8}), {values}));
}

TEST_P(Programs, HandScheduledSubgroups) {
  b = Builder::handScheduled("shuffles");
  Array out = b.output<int>(2);
  Value lane = b.query(Query::LaneId), own = cast<int>(lane);
  b.barrier(Barrier::Subgroup);
  Values row = {b.shuffle(Shuffle::Lane, own, 3),
                b.shuffle(Shuffle::Xor, own, 3),
                b.shuffle(Shuffle::Up, own, 1),
                b.shuffle(Shuffle::Down, own, 2),
                cast<int>(b.query(Query::SubgroupId)),
                cast<int>(b.query(Query::SubgroupCount)),
                cast<int>(b.query(Query::SubgroupItems))};
  for (size_t column = 0; column < row.size(); ++column)
    out(lane, column) = row[column];
  if (!device.getInfo().canShuffle(ElementType::I32)) {
    EXPECT_ERROR(jit.compile(b.finish(), device), "subgroups");
    return;
  }
  Ints values(4 * 7);
  must(queue.launch(compile(b), Grid::groups({1}, {4}),
                    {{values.data(), matrix(ElementType::I32, 4, 7)}}));
  EXPECT_THAT(std::span(values).subspan(7, 7),
              ElementsAre(3, 2, 0, 3, 0, 1, 4));
}

TEST_P(Programs, NamesAndLocationsStayText) {
  std::string odd = "a\"b\\c\n{$} %x \xff é";
  b = Builder(odd);
  b.setLocation({odd + std::string(1, '\0'), 4000000000, 7});
  Array x = b.output<int>(1, {.name = odd});
  b.loop(x.dim(0), lanes(4), [&](const Value &i) { x(i) = 1; });
  Kernel kernel = compile(b);
  EXPECT_EQ(kernel.getSignature().parameters[0].name, odd);
  EXPECT_EQ(kernel.getArtifact().remarks.at(0).location,
            (SourceLocation{odd + std::string(1, '\0'), 4000000000, 7}));
  Ints values(5);
  must(queue.call(kernel, {values}));
  EXPECT_THAT(values, Each(1));
}

TEST_P(Programs, ARefusedCallNamesTheArray) {
  b.output<int>(1, {.name = "{}"})(5) = 1;
  Ints values(2);
  EXPECT_ERROR(queue.call(compile(b), {values}),
               "argument 0 ('{}') has size 2 in dimension 0");
}

TEST_P(Programs, RemarksAndErrorsHaveTheLanguagesLocations) {
  Array x = b.output<int>(1);
  b.setLocation({"scan.dsl", 2, 1});
  b.loop(range(1, x.dim(0)), lanes(8), [&](const Value &i) {
    b.setLocation({"scan.dsl", 3, 5});
    x(i) += x(i / 2);
  });
  std::vector<Remark> remarks = compile(b).getArtifact().remarks;
  auto refusal =
      std::ranges::find(remarks, RemarkKind::Serialized, &Remark::kind);
  ASSERT_NE(refusal, remarks.end());
  EXPECT_EQ(refusal->location, (SourceLocation{"scan.dsl", 2, 1}));
  EXPECT_THAT(refusal->message, testing::HasSubstr("3:5"));
  Result<Kernel> strict = jit.compile(b.finish(), device, {.strict = true});
  ASSERT_FALSE(strict);
  EXPECT_EQ(strict.error().location, refusal->location);
}

TEST_P(Programs, AScalarIsFixedByItsName) {
  b.result(b.scalar<int>("n") * 2);
  int found = 0;
  must(queue.call(compile(b, {.constants = {{"n", 21}}}), {}, {&found}));
  EXPECT_EQ(found, 42);
}

TEST_P(Programs, FloatModesDecideWhetherASumGetsLanes) {
  for (FloatMode mode : {FloatMode::Exact, FloatMode::Contract,
                         FloatMode::Reassociate, FloatMode::Fast}) {
    b = Builder("sum");
    b.setFloatMode(mode);
    Array x = b.input<float>(1);
    Variable sum = b.variable(0.0F);
    b.loop(x.dim(0), lanes(8), [&](const Value &i) { sum += x(i); });
    b.result(sum);
    auto program = b.finish();
    bool mayReorder = mode >= FloatMode::Reassociate;
    CompileOptions options = {.strict = true};
    // A GPU's scheduler gives even an ordered sum to a team.
    EXPECT_EQ(static_cast<bool>(jit.compile(program, device, options)),
              mayReorder || GetParam() != std::string_view("cpu"));
    options.asWritten = true;
    EXPECT_EQ(static_cast<bool>(jit.compile(program, device, options)),
              mayReorder);
  }
}

} // namespace
