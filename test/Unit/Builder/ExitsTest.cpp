// Loops that count down, `break` and `continue`.

#include "test/Unit/Builder/Fixture.h"

#include <functional>
#include <random>

using namespace multiramp;
using namespace multiramp::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

using Exits = OnEachDevice;
RUN_ON_EACH_DEVICE(Exits);

TEST_P(Exits, LoopsCountDown) {
  Array x = b.input<int>(1), sums = b.scratch<int>({x.dim(0)});
  Value last = x.dim(0) - 1;
  Variable sum = b.variable(0), digits = b.variable(0);
  b.loop(range(last, -1, -1), [&](const Value &i) {
    sum += x(i);
    sums(i) = sum;
  });
  b.parallel(range(last, 0, -2), lanes(8),
             [&](const Value &i) { sums(i) = -sums(i); });
  b.loop(range(9, last, -3),
         [&](const Value &i) { digits = 10 * digits + cast<int>(i); });
  b.result(sums);
  returnAll({digits});
  EXPECT_THAT(call({iota(4, 1)}), ElementsAre(Ints{10, -9, 7, -4}, Ints{96}));
  EXPECT_THAT(call({Ints()}), ElementsAre(Ints{}, Ints{9630}));
  EXPECT_THAT(call({Ints(10)})[1], Ints{0});
  EXPECT_THAT(explainOnCpu(), HasSubstr("vectorized with 8"));
}

TEST_P(Exits, ASearchStopsAndHasLanes) {
  Array x = b.input<int>(1);
  Value key = b.scalar<int>(), limit = b.scalar(ScalarType::Index);
  Variable found = b.variable(-1);
  b.loop(limit, lanes(8), [&](const Value &i) {
    b.when(x(i) == key, [&] {
      found = cast<int>(i);
      b.breakLoop();
    });
  });
  returnAll({found});
  Ints elements = iota(100);
  elements[70] = 37;
  EXPECT_THAT(call({elements, 37, 100}), ElementsAre(Ints{37}));
  EXPECT_THAT(call({elements, 70, 100}), ElementsAre(Ints{-1}));
  // It neither reads beyond the match, nor counts on to the limit.
  EXPECT_THAT(call({elements, 99, int64_t{1} << 60}), ElementsAre(Ints{99}));
  EXPECT_ERROR(tryCall({elements, 70, 101}), "out of bounds");
  EXPECT_THAT(explainOnCpu(), HasSubstr("vectorized with 8"));
}

TEST_P(Exits, ALoopWithEffectsStops) {
  Array x = b.output<int>(1);
  b.loop(int64_t{1} << 60, [&](const Value &i) {
    x(i) += 1;
    b.when(x(i) > 2, [&] { b.breakLoop(); });
    x(i) *= 10;
  });
  Ints elements = iota(4);
  call({elements});
  EXPECT_THAT(elements, ElementsAre(10, 20, 3, 3));
}

TEST_P(Exits, AParallelLoopContinuesWithLanes) {
  Array x = b.input<int>(1), y = b.scratch<int>({x.dim(0)});
  Variable sum = b.variable(0);
  b.parallel(x.dim(0), lanes(8), [&](const Value &i) {
    b.when(x(i) == 0, [&] { b.continueLoop(); });
    y(i) = 12 / x(i);
    sum += y(i);
  });
  b.result(y);
  returnAll({sum});
  EXPECT_THAT(call({Ints{0, 3, 0, -6}}),
              ElementsAre(Ints{0, 4, 0, -2}, Ints{2}));
  EXPECT_THAT(explainOnCpu(), HasSubstr("vectorized with 8"));
}

TEST_P(Exits, AWhileLoopTestsNothingAfterABreak) {
  Array x = b.input<int>(1);
  Variable at = b.variable(0), sum = b.variable(0);
  b.beginWhile();
  Value element = x(at);
  b.beginDo(element != 0);
  at += 1;
  b.when(element == 1, [&] { b.continueLoop(); });
  sum += element;
  b.when(element < 0, [&] { b.breakLoop(); });
  b.endWhile();
  returnAll({at, sum});
  EXPECT_THAT(call({Ints{5, 1, -2}}), ElementsAre(Ints{3, 3}));
  EXPECT_THAT(call({Ints{5, 1, 0}}), ElementsAre(Ints{2, 5}));
}

/// Writes a random program twice: for the Builder, and as C++ closures.
class RandomExits {
public:
  enum class Flow : uint8_t { On, Continue, Break };
  using Step = std::function<Flow(std::vector<uint32_t> &)>;

  RandomExits(Builder &b, unsigned seed) : b(b), random(seed) {}

  /// `variables` are those in scope. The first mixes in all that happens.
  Step writeBlock(std::vector<Array> variables, int depth, bool isInLoop) {
    size_t outside = variables.size();
    variables.push_back(b.variable(variables[0]() + 1));
    std::vector<Step> steps(1 + random() % 4);
    for (Step &step : steps)
      step = writeStatement(variables, depth, isInLoop);
    return [=](std::vector<uint32_t> &state) {
      state.resize(outside);
      state.push_back(state[0] + 1);
      for (const Step &step : steps)
        if (Flow flow = step(state); flow != Flow::On)
          return flow;
      return Flow::On;
    };
  }

private:
  Step writeStatement(const std::vector<Array> &variables, int depth,
                      bool isInLoop) {
    unsigned kind = random() % (depth < 4 ? 10 : 4);
    size_t one = random() % variables.size(),
           other = random() % variables.size();
    if (kind == 0 && isInLoop) {
      Flow flow = random() % 2 ? Flow::Break : Flow::Continue;
      flow == Flow::Break ? b.breakLoop() : b.continueLoop();
      return [=](std::vector<uint32_t> &) { return flow; };
    }
    if (kind >= 8 || depth == 0)
      return writeLoop(variables, depth);
    if (kind >= 4)
      return writeBranch(variables, one, depth, isInLoop);
    variables[one]() = variables[one]() * 33 + (variables[other]() >> 3);
    variables[0]() = variables[0]() * 31 + variables[other]() + 7;
    return [=](std::vector<uint32_t> &state) {
      state[one] = state[one] * 33 + (state[other] >> 3);
      state[0] = state[0] * 31 + state[other] + 7;
      return Flow::On;
    };
  }

  Step writeBranch(const std::vector<Array> &variables, size_t tested,
                   int depth, bool isInLoop) {
    b.beginIf((variables[tested]() & 16) == 0);
    Step then = writeBlock(variables, depth + 1, isInLoop), otherwise;
    if (random() % 2) {
      b.beginElse();
      otherwise = writeBlock(variables, depth + 1, isInLoop);
    }
    b.endIf();
    return [=](std::vector<uint32_t> &state) {
      return (state[tested] & 16) == 0 ? then(state)
             : otherwise               ? otherwise(state)
                                       : Flow::On;
    };
  }

  Step writeLoop(const std::vector<Array> &variables, int depth) {
    bool isWhile = random() % 2;
    if (isWhile) {
      Variable count = b.variable(0);
      b.beginWhile();
      count += 1;
      b.beginDo(count <= 4);
    } else {
      b.beginLoop(4);
    }
    Step body = writeBlock(variables, depth + 1, /*isInLoop=*/true);
    isWhile ? b.endWhile() : b.endLoop();
    return [=](std::vector<uint32_t> &state) {
      for (int count = 0; count < 4 && body(state) != Flow::Break;)
        ++count;
      return Flow::On;
    };
  }

  Builder &b;
  std::mt19937 random;
};

TEST(RandomLoops, ExitAsCppDoes) {
  Runner runner("cpu");
  for (unsigned seed = 0; seed < 40; ++seed) {
    Builder b("exits");
    Variable hash = b.variable(b.scalar<uint32_t>());
    RandomExits::Step program =
        RandomExits(b, seed).writeBlock({hash}, 0, false);
    b.result(hash);
    Kernel kernel = runner.compile(b);
    for (uint32_t start = 0; start < 2000; start += 37) {
      std::vector<uint32_t> state = {start};
      program(state);
      uint32_t result = 0;
      must(runner.queue.call(kernel, {start}, {&result}));
      ASSERT_EQ(result, state[0]) << "seed " << seed << ":\n"
                                  << b.finish().bytes;
    }
  }
}

} // namespace
