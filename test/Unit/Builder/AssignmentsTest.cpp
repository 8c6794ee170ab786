// Assigning a Value or an Array inside a loop or branch either does what a C++
// reader expects, or is refused.

#include "test/Unit/Builder/Fixture.h"

#include <map>
#include <random>
#include <thread>

using namespace multiramp;
using namespace multiramp::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

class Assignments : public testing::Test {
protected:
  void expectRefusal(std::string_view event) {
    std::optional<Error> error = b.finish().error;
    ASSERT_TRUE(error);
    EXPECT_THAT(error->message, HasSubstr(event));
    EXPECT_THAT(error->message, HasSubstr("variable"));
  }
  void expectUsedAfter() { expectRefusal("and used after it"); }
  void expectCarried() { expectRefusal("assigned for the next iteration"); }

  /// What y holds after a call with x = [1, -2, 3].
  Ints run() {
    Ints out(3);
    Runner("cpu").call(b, {Ints{1, -2, 3}, out});
    return out;
  }

  Builder b{"f"};
  Array x = b.input<int>(1), y = b.output<int>(1);
  Value n = x.dim(0), isNegative = x(0) < 0;
};

TEST_F(Assignments, ALiteralInABranch) {
  b.loop(n, [&](const Value &i) {
    Value v = x(i);
    b.setLocation({"f.dsl", 2, 1});
    b.when(v < 0, [&] { v = 0; });
    b.setLocation({"f.dsl", 3, 1});
    y(i) = v;
  });
  expectRefusal("f.dsl:3:1: a Value from outside the if that begins at "
                "f.dsl:2:1 is assigned inside it and used after it");
}

TEST_F(Assignments, ASumInALoop) {
  Value s = 0;
  b.loop(n, [&](const Value &i) {
    s += x(i);
    y(i) = s;
  });
  expectCarried();
}

TEST_F(Assignments, OneBranchSeesTheOther) {
  Value v = 1;
  b.when(isNegative, [&] { v = 2; }, [&] { y(0) = v; });
  expectUsedAfter();
}

TEST_F(Assignments, BothBranchesSetAnEmptyValue) {
  Value v;
  b.when(isNegative, [&] { v = 1; }, [&] { v = 2; });
  y(0) = v;
  expectUsedAfter();
}

TEST_F(Assignments, TheConditionOfAWhileLoop) {
  Value left = n;
  b.loopWhile([&] { return left > 0; }, [&] { left = left - 1; });
  expectCarried();
}

TEST_F(Assignments, ADelayLineOfEqualValues) {
  Value older = 0, newer = older;
  b.loop(n, [&](const Value &i) {
    y(i) = older;
    older = newer;
    newer = x(i);
  });
  expectCarried();
}

TEST_F(Assignments, ADelayLineThatIsReadOnlyAfterTheLoop) {
  Value older = 0;
  {
    Value newer = 0;
    b.loop(n, [&](const Value &) { older = std::exchange(newer, 1); });
  }
  y(0) = older;
  expectUsedAfter();
}

TEST_F(Assignments, AVectorThatGrowsInTheLoop) {
  Values table = {0};
  b.parallel(n, [&](const Value &i) {
    table.resize(100);
    y(i) = table[0];
    table.resize(1000);
    table[0] = x(i);
  });
  expectCarried();
}

TEST_F(Assignments, SwappedArrays) {
  Array from = y, to = b.output<int>(1);
  b.loop(n, [&](const Value &) {
    to(0) = from(0) + 1;
    std::swap(from, to);
  });
  expectRefusal("an Array from outside the loop is used inside it");
}

TEST_F(Assignments, ASymbolTableShadowsAndRestores) {
  std::map<std::string, Value> names = {{"i", 7}, {"k", 10}};
  Values stack = {n};
  for (int pass = 0; pass < 2; ++pass) {
    Value outer = names["i"];
    names["i"] = b.beginLoop(stack.back());
    names["t"] = x(names["i"]) * names["k"];
    Value shadowed = std::exchange(names["k"], names["t"]);
    stack.insert(stack.begin(), names["k"] + 1);
    y(names["i"]) += stack.front() + cast<int>(stack.back());
    stack.erase(stack.begin());
    names["k"] = shadowed;
    b.endLoop();
    names["i"] = outer;
  }
  y(0) += names["i"] + b.constant<int>(names["k"]);
  EXPECT_THAT(run(), ElementsAre(45, -32, 68));
}

TEST_F(Assignments, ATemporaryIsDeclaredOutside) {
  Value term = 5, sum = 0, two;
  b.loop(n, [&](const Value &i) {
    two = b.constant<int>(2);
    term = x(i) * two;
    sum += term;
    sum += x(i);
    y(i) = sum;
    sum = 0;
  });
  y(0) += two + sum;
  EXPECT_THAT(run(), ElementsAre(5, -6, 9));
}

TEST_F(Assignments, OtherBuildersAndThreadsDoNotMatter) {
  Value v = 1;
  Builder other("other");
  other.beginIf(other.scalar<bool>());
  v = 2;
  other.endIf();
  y(0) = v;
  EXPECT_FALSE(b.getError());
  b.beginIf(isNegative);
  std::thread([&] { v = 3; }).join();
  b.endIf();
  y(0) = v;
  expectUsedAfter();
}

TEST_F(Assignments, ALongHistoryNeedsNoDeepStack) {
  Value v = x(0), w = v;
  for (int step = 0; step < 100'000; ++step) {
    v = w;
    w = v;
  }
  y(0) = v;
  EXPECT_FALSE(b.getError());
}

/// Statements on three values, which run as plain C++ or on a Builder.
struct Step {
  enum Kind : uint8_t { Set, Copy, Add, Swap, Emit, If, Loop } kind;
  int target, other;
  std::vector<Step> body = {};
};

std::vector<Step> drawSteps(std::mt19937 &random, int depth) {
  std::vector<Step> steps(1 + random() % 4);
  for (Step &step : steps) {
    step.kind = static_cast<Step::Kind>(random() % (depth > 0 ? 7 : 5));
    step.target = random() % 3;
    step.other = random() % 3;
    if (step.kind >= Step::If)
      step.body = drawSteps(random, depth - 1);
  }
  return steps;
}

/// `other` is the trip count of a loop, and a branch is taken unless it is 0.
/// With `runsBodiesOnce` it gives what a recording would give, unchecked.
void runSteps(const std::vector<Step> &steps, bool runsBodiesOnce, int repeats,
              std::array<int, 3> &values, std::map<const Step *, Ints> &seen) {
  for (const Step &step : steps) {
    int &target = values[step.target], &other = values[step.other];
    int trips = step.kind == Step::If ? step.other != 0 : step.other;
    if (step.kind == Step::Set)
      target = step.other;
    else if (step.kind == Step::Copy)
      target = other;
    else if (step.kind == Step::Add)
      target += 5;
    else if (step.kind == Step::Swap)
      std::swap(target, other);
    else if (step.kind == Step::Emit)
      seen[&step].insert(seen[&step].end(), repeats, target);
    else if (runsBodiesOnce)
      runSteps(step.body, true, repeats * trips, values, seen);
    else
      while (trips-- > 0)
        runSteps(step.body, false, 1, values, seen);
  }
}

void recordSteps(const std::vector<Step> &steps, Builder &b, const Array &out,
                 std::array<Value, 3> &values) {
  for (const Step &step : steps) {
    Value &target = values[step.target], &other = values[step.other];
    auto body = [&](const auto &...) {
      recordSteps(step.body, b, out, values);
    };
    if (step.kind == Step::Set)
      target = step.other;
    else if (step.kind == Step::Copy)
      target = other;
    else if (step.kind == Step::Add)
      target += b.constant<int>(5);
    else if (step.kind == Step::Swap)
      std::swap(target, other);
    else if (step.kind == Step::Emit)
      out(0) = target;
    else if (step.kind == Step::If)
      b.when(step.other != 0, body);
    else
      b.loop(step.other, body);
  }
}

TEST(RandomAssignments, AreRefusedOrMeanWhatTheyDoInCpp) {
  int accepted = 0, misleading = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::mt19937 random(trial);
    std::vector<Step> steps = drawSteps(random, 3);
    std::map<const Step *, Ints> seen[2];
    for (bool runsBodiesOnce : {false, true}) {
      std::array<int, 3> numbers = {0, 0, 1};
      runSteps(steps, runsBodiesOnce, 1, numbers, seen[runsBodiesOnce]);
      std::erase_if(seen[runsBodiesOnce],
                    [](const auto &entry) { return entry.second.empty(); });
    }
    Builder b("f");
    std::array<Value, 3> values = {0, 0, 1};
    recordSteps(steps, b, b.output<int>(1), values);
    ASSERT_TRUE(b.getError() || seen[0] == seen[1]) << "trial " << trial;
    accepted += !b.getError();
    misleading += seen[0] != seen[1];
  }
  EXPECT_GT(accepted, 10'000);
  EXPECT_GT(misleading, 1'000);
}

} // namespace
