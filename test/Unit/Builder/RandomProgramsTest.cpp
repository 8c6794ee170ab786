// One template is both a random program's meaning and its recording: it runs
// on plain numbers, and on a Builder. Every choice comes from a seed that is
// passed down, so the two make the same choices however often a body runs.

#include "test/Unit/Builder/Fixture.h"

#include <deque>

using namespace multiramp;
using namespace multiramp::test;

namespace {

constexpr uint32_t kLength = 37;
using Numbers = std::vector<uint32_t>;

struct Seed {
  /// A step of SplitMix64.
  Seed next() {
    uint64_t mixed = state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return {mixed ^ mixed >> 31};
  }
  uint32_t below(size_t bound) { return next().state % bound; }

  uint64_t state;
};

struct Plain {
  using Number = uint32_t;
  using Cell = uint32_t;

  static Number constant(uint32_t number) { return number; }
  static Cell variable(Number initial) { return initial; }
  static Number choose(bool condition, Number x, Number y) {
    return condition ? x : y;
  }
  template <typename T>
  static T as(auto x) {
    return static_cast<T>(x);
  }
  static Number greater(Number x, Number y) { return std::max(x, y); }
  static void raise(Cell &cell, Number x) { cell = std::max(cell, x); }
  static void when(bool condition, auto then, auto otherwise) {
    condition ? then() : otherwise();
  }
  static void loop(bool, Number begin, Number end, uint32_t step, int,
                   auto body) {
    for (Number i = begin; i < end; i += step)
      body(i);
  }
  static void loopWhile(auto condition, auto body) {
    while (condition())
      body();
  }
  Number in(Number i) const { return inputs.at(i); }
  Number &out(Number i) { return outputs.at(i); }

  Numbers inputs, outputs;
};

struct Recorded {
  using Number = Value;
  using Cell = Variable;

  Number constant(uint32_t number) { return b.constant<uint32_t>(number); }
  Cell variable(const Number &initial) { return b.variable(initial); }
  static Number choose(const Value &condition, const Number &x,
                       const Number &y) {
    return select(condition, x, y);
  }
  template <typename T>
  static Value as(const Value &x) {
    return cast<T>(x);
  }
  static Number greater(const Number &x, const Number &y) { return max(x, y); }
  void raise(const Cell &cell, const Number &x) { b.reduce(cell, Op::Max, x); }
  void when(const Value &condition, auto then, auto otherwise) {
    b.when(condition, then, otherwise);
  }
  void loop(bool isParallel, const Number &begin, const Number &end,
            uint32_t step, int count, auto body) {
    auto withNumber = [&](const Value &i) { body(cast<uint32_t>(i)); };
    if (isParallel)
      b.parallel(range(begin, end, step), lanes(count), withNumber);
    else
      b.loop(range(begin, end, step), lanes(count), withNumber);
  }
  void loopWhile(auto condition, auto body) { b.loopWhile(condition, body); }

  Builder b{"random"};
  Array in = b.input<uint32_t>(1, {.noalias = true}),
        out = b.output<uint32_t>(1);
};

template <typename Machine>
class RandomProgram {
public:
  explicit RandomProgram(Machine &machine) : m(machine) {}

  void run(Seed seed) {
    Context context;
    std::deque<Cell> cells;
    for (uint32_t k = 0; k < 3; ++k)
      context.names.push_back({&cells.emplace_back(m.variable(m.in(k)))});
    block(seed.next(), context, 3);
    for (uint32_t k = 0; k < 3; ++k)
      m.out(kLength + k) = cells[k];
  }

private:
  using Number = Machine::Number;
  using Cell = Machine::Cell;

  /// What a parallel loop leaves of the right to use a variable.
  enum class Use { Any, Read, Add, Xor, Max };
  struct Name {
    Cell *cell;
    Use use = Use::Any;
  };
  struct Context {
    std::vector<Name> names;
    std::vector<Number> values;
    int parallelDepth = 0;
    /// The element of the outermost parallel loop's iteration.
    Number own = {};
  };

  Number subscript(Seed seed, const Context &context) {
    return context.parallelDepth > 0 ? context.own
                                     : expression(seed, context, 1) % kLength;
  }

  Number leaf(Seed seed, const Context &context) {
    uint32_t kind = seed.below(4);
    const Name &name = context.names[seed.below(context.names.size())];
    if (kind < 2 && name.use <= Use::Read)
      return *name.cell;
    if (kind < 3 && !context.values.empty())
      return context.values[seed.below(context.values.size())];
    return m.constant(seed.below(100));
  }

  Number expression(Seed seed, const Context &context, int depth) {
    if (depth == 0)
      return leaf(seed, context);
    Number x = expression(seed.next(), context, depth - 1);
    int lesser = static_cast<int>(seed.below(depth));
    Number y = expression(seed.next(), context, lesser);
    switch (seed.below(10)) {
    case 0:
      return x + y;
    case 1:
      return x - y;
    case 2:
      return x * y;
    case 3:
      return x / (y | 1U);
    case 4:
      return m.greater(x ^ y, y);
    case 5:
      return m.template as<uint32_t>(m.template as<int32_t>(x) >> 3);
    case 6:
      return m.template as<uint32_t>(m.template as<int8_t>(x));
    case 7:
      return m.choose(m.template as<int32_t>(x) < m.template as<int32_t>(y), x,
                      ~y);
    case 8:
      return depth > 1 ? Number(m.out(subscript(seed, context))) : x;
    default:
      return m.in(x % kLength);
    }
  }

  void update(Seed seed, const Context &context) {
    const Name &name = context.names[seed.below(context.names.size())];
    Number value = expression(seed.next(), context, 2);
    Use use = name.use == Use::Any ? static_cast<Use>(seed.below(5)) : name.use;
    if (use == Use::Add)
      seed.below(2) ? void(*name.cell += value) : void(*name.cell -= value);
    else if (use == Use::Xor)
      *name.cell ^= value;
    else if (use == Use::Max)
      m.raise(*name.cell, value);
    else if (name.use == Use::Any)
      *name.cell = value;
  }

  void loop(Seed seed, const Context &outer, int depth, bool isParallel) {
    Context context = outer;
    for (Name &name : context.names)
      if (isParallel && name.use == Use::Any)
        name.use = static_cast<Use>(1 + seed.below(4));
    context.parallelDepth += isParallel;
    uint32_t bound = depth > 2 ? kLength : 6;
    Number end = seed.below(2) ? m.constant(bound)
                               : expression(seed.next(), outer, 1) % bound;
    uint32_t begin = seed.below(3), step = 1 + seed.below(2);
    int count = 1 << seed.below(3);
    m.loop(isParallel, m.constant(begin), end, step, count,
           [&](const Number &i) {
             Context inner = context;
             inner.values.push_back(i);
             if (outer.parallelDepth == 0)
               inner.own = i;
             block(seed, inner, depth - 1);
           });
  }

  void loopWhile(Seed seed, const Context &outer, int depth) {
    Cell left = m.variable(expression(seed.next(), outer, 1) % 4U);
    Seed inCondition = seed.next();
    Context context = outer;
    context.values.emplace_back();
    m.loopWhile(
        [&] {
          update(inCondition, outer);
          context.values.back() = left + leaf(inCondition, outer);
          return left > 0U;
        },
        [&] {
          block(seed, context, depth - 1);
          left -= 1U;
        });
  }

  void block(Seed seed, Context context, int depth) {
    std::deque<Cell> cells;
    for (uint32_t count = 2 + seed.below(2); count > 0; --count) {
      uint32_t kind = seed.below(depth > 0 ? 10 : 5);
      Seed one = seed.next(), other = seed.next(), third = seed.next();
      if (kind == 0) {
        context.names.push_back(
            {&cells.emplace_back(m.variable(expression(one, context, 2)))});
      } else if (kind == 1 && context.parallelDepth < 2) {
        Number at = subscript(one, context),
               value = expression(other, context, 2);
        m.out(at) += value;
      } else if (kind < 5) {
        update(one, context);
      } else if (kind == 5) {
        m.when((expression(one, context, 2) & 2U) == 0U,
               [&] { block(other, context, depth - 1); },
               [&] { block(third, context, depth - 1); });
      } else if (kind == 6) {
        loopWhile(one, context, depth);
      } else {
        loop(one, context, depth, kind > 7);
      }
    }
  }

  Machine &m;
};

void checkSeeds(std::string_view device, uint64_t first, uint64_t end) {
  Runner runner(device);
  for (uint64_t seed = first; seed < end; ++seed) {
    Plain plain{Numbers(kLength), Numbers(kLength + 3)};
    Seed data{~seed};
    for (uint32_t &input : plain.inputs)
      input = data.next().state;
    Numbers found = plain.outputs;
    RandomProgram(plain).run({seed});

    Recorded recorded;
    RandomProgram(recorded).run({seed});
    SCOPED_TRACE("seed " + std::to_string(seed));
    EXPECT_NO_THROW(runner.call(recorded.b, {plain.inputs, found}));
    ASSERT_EQ(found, plain.outputs) << recorded.b.finish().bytes;
  }
}

/// MULTIRAMP_BUILDER_SEEDS asks for a longer run.
uint64_t countSeeds(uint64_t usual) {
  const char *asked = std::getenv("MULTIRAMP_BUILDER_SEEDS");
  return asked ? std::stoull(asked) : usual;
}

TEST(RandomPrograms, AgreeWithCppOnTheCpu) {
  checkSeeds("cpu", 0, countSeeds(40));
}
TEST(RandomPrograms, AgreeWithCppOnVulkan) {
  checkSeeds("vulkan", 1000, 1000 + countSeeds(3));
}

} // namespace
