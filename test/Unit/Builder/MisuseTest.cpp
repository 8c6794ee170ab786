// Every misuse gives an error that names its cause and its place.

#include "test/Unit/Builder/Fixture.h"

using namespace multiramp;
using namespace multiramp::test;
using testing::HasSubstr;

namespace {

/// A program that is right so far.
struct Scene {
  Builder b{"program"};
  Array in = b.input<float>(2, {.name = "in"});
  Array out = b.output<float>(1);
  Array bytes = b.output<uint8_t>(1, {.name = "bytes"});
  Value x = b.scalar<float>("x"), n = b.scalar<int>();
  Variable sum = b.variable(0.0F);

  Value addOwn(const Value &value) {
    b.reduce(sum, std::plus<Value>(), value);
    return value;
  }
};

struct Case : Scene {
  void expect(std::string_view text) {
    Source source = b.finish();
    ASSERT_TRUE(source.error) << text;
    EXPECT_THAT(source.error->message, HasSubstr(text));
    EXPECT_THAT(source.error->message, testing::StartsWith("f.dsl:3:7: "));
    EXPECT_EQ(source.error->location, (SourceLocation{"f.dsl", 3, 7}));
  }
};

/// Runs the statements in a new scene.
#define EXPECT_MISUSE(text, ...)                                               \
  do {                                                                         \
    struct : Case {                                                            \
      void run() {                                                             \
        b.setLocation({"f.dsl", 3, 7});                                        \
        __VA_ARGS__;                                                           \
        expect(text);                                                          \
      }                                                                        \
    } scene;                                                                   \
    SCOPED_TRACE(#__VA_ARGS__);                                                \
    scene.run();                                                               \
  } while (false)

TEST(Misuse, Types) {
  EXPECT_MISUSE("add has operands of mixed types, f32 and i32", x + n);
  EXPECT_MISUSE("mixed types, i32 and u32", b.result(n < cast<uint32_t>(n)));
  EXPECT_MISUSE("select has operands of mixed types", select(n > 0, x, n));
  EXPECT_MISUSE("a condition must be bool, not i32", select(n, x, x));
  EXPECT_MISUSE("a condition must be bool, not f32", b.beginIf(x));
  EXPECT_MISUSE("the value for the output at position 1 must be f32, not i32",
                out(0) = n);
  EXPECT_MISUSE("the value for a variable must be f32, not i32", sum += n);
  EXPECT_MISUSE("a subscript must be an integer, not f32", out(x));
  EXPECT_MISUSE("a loop's bound must be an integer, not f64", b.beginLoop(2.5));
  EXPECT_MISUSE("exp does not apply to i32", exp(n));
  EXPECT_MISUSE("xor does not apply to f32", x ^ x);
  EXPECT_MISUSE("add does not apply to bool", (x > 0) + (x > 1));
  EXPECT_MISUSE("a bitcast needs types of one size, not f32 and i64",
                bitcast<int64_t>(x));
  EXPECT_MISUSE("add takes 2 operands, not 0", b.apply(Op::Add, {}));
  EXPECT_MISUSE("select takes 3 operands, not 2", b.apply(Op::Select, {x, x}));
}

TEST(Misuse, Literals) {
  EXPECT_MISUSE("the literal 256 does not fit u8", bytes(0) = 256);
  EXPECT_MISUSE("the literal -1 does not fit u8", bytes(0) + -1);
  EXPECT_MISUSE("the literal 2147483648 does not fit i32", n + 0x80000000);
  EXPECT_MISUSE("the literal -129 does not fit i8", b.constant<int8_t>(-129));
  EXPECT_MISUSE("the literal 2 does not fit bool", b.beginIf(2));
  EXPECT_MISUSE("the literal 0.5 is a float, and does not fit i32", n * 0.5);
  EXPECT_MISUSE("the literal 16777217 does not fit f32", x + 16777217);
  EXPECT_MISUSE("the literal 1e+39 does not fit f32", x + 1e39);
  EXPECT_MISUSE("the literal 1e-09 does not fit f16",
                b.constant(ScalarType::F16, 1e-9));
  EXPECT_MISUSE("18446744073709551615 does not fit index", out(UINT64_MAX));
  EXPECT_MISUSE("18446744073709551615 does not fit f64",
                b.constant<double>(UINT64_MAX));
  EXPECT_MISUSE("div divides by zero", n / 0);
  EXPECT_MISUSE("a shift of i32 must be by 0 to 31 bits", n << 32);
  EXPECT_MISUSE("a shift of i32 must be by 0 to 31 bits", n >> -1);
  EXPECT_MISUSE("computed from literals alone", x + Value(1) * Value(2));
}

TEST(Misuse, Arrays) {
  EXPECT_MISUSE("the input 'in' has rank 2, but is given 1 subscript", in(0));
  EXPECT_MISUSE("has rank 1, but is given 2 subscripts", out(0, 0) = x);
  EXPECT_MISUSE("the input 'in' has rank 2, and so no dimension 2", in.dim(2));
  EXPECT_MISUSE("no dimension -1", in.dim(-1));
  EXPECT_MISUSE("the input 'in' is written; declare it as an output",
                in(0, 0) += x);
  EXPECT_MISUSE("the input 'in' is written", b.atomic(in, {0, 0}, Op::Add, x));
  EXPECT_MISUSE("a rank must be from 0 to 64, not -1", b.input<int>(-1));
  EXPECT_MISUSE("not 2000000000", b.input<int>(2000000000));
  EXPECT_MISUSE("has the negative size -3", b.input<int>({4, -3}));
  EXPECT_MISUSE("a scratch array has the negative size -1",
                b.scratch<int>({-1}));
  EXPECT_MISUSE("overflows", b.scratch<int>({INT64_MAX, 2}));
  EXPECT_MISUSE("an array of rank 2 is given 1 strides",
                b.input<int>(2, {.order = Order::Strided, .strides = {1}}));
  EXPECT_MISUSE("the order is not Strided", b.input<int>(1, {.strides = {2}}));
  EXPECT_MISUSE("two parameters are called 'x'",
                b.input<int>(1, {.name = "x"}));
  EXPECT_MISUSE("there is no atomic div of f32",
                b.atomic(out, {0}, Op::Div, x));
  EXPECT_MISUSE("an atomic needs an array, not a variable",
                b.atomic(sum, {}, Op::Add, x));
  EXPECT_MISUSE("does not apply to index",
                b.atomic(b.scratch(ScalarType::Index, {}), {}, Op::Add, 1));
  EXPECT_MISUSE("needs 32 or 64 bits, not u8",
                b.compareAndSwap(bytes, {0}, 0, 1));
}

TEST(Misuse, Scopes) {
  EXPECT_MISUSE("a value is used outside the loop that begins at f.dsl:3:7",
                Value i = b.beginLoop(4);
                b.endLoop(); out(i));
  EXPECT_MISUSE("a variable can carry it out", Value total = x;
                b.loop(4, [&](const Value &) { total += x; }); b.result(total));
  EXPECT_MISUSE("outside the if", b.beginIf(x > 0); Value y = x * x;
                b.beginElse(); out(0) = y);
  EXPECT_MISUSE("a scratch array is used outside the parallel loop",
                b.beginParallel(4);
                Array t = b.scratch<int>({2}); b.endParallel(); t(0));
  EXPECT_MISUSE("a variable is used outside the while condition",
                b.beginWhile();
                Variable v = b.variable(1); b.beginDo(v > 0); v = 0);
  EXPECT_MISUSE("a result must stand outside all loops", b.beginLoop(4);
                b.result(x));
  EXPECT_MISUSE("deeper than the limit of 240",
                for (int i = 0; i < 100000; ++i) b.beginLoop(2));
}

TEST(Misuse, BeginAndEnd) {
  EXPECT_MISUSE("the loop is never closed; it needs endLoop()", b.beginLoop(4);
                b.setLocation({"f.dsl", 9, 1}));
  EXPECT_MISUSE("the while condition is never closed; it needs beginDo()",
                b.beginWhile());
  EXPECT_MISUSE("the combiner is never closed", b.beginCombiner(sum, x));
  EXPECT_MISUSE("endLoop() has no open loop", b.endLoop());
  EXPECT_MISUSE("beginElse() has no open if", b.beginElse());
  EXPECT_MISUSE("endCombiner() has no open combiner", b.endCombiner(x));
  EXPECT_MISUSE("endLoop() does not match the parallel loop that begins at "
                "f.dsl:3:7, which needs endParallel()",
                b.beginParallel(4);
                b.endLoop());
  EXPECT_MISUSE("beginElse() does not match the else", b.beginIf(true);
                b.beginElse(); b.beginElse());
  EXPECT_MISUSE("endWhile() does not match the while condition", b.beginWhile();
                b.endWhile());
  EXPECT_MISUSE("endLoop() does not match the if",
                b.loop(4, [&](const Value &i) { b.beginIf(i > 1); }));
}

TEST(Misuse, ViewsAndTables) {
  EXPECT_MISUSE("the input 'in' has rank 2, and so no dimension 2",
                in.slice(2, 1));
  EXPECT_MISUSE("a slice's step cannot be 0", in.slice(0, range(0, 2, 0)));
  EXPECT_MISUSE("the input 'in' is written", in.pick(0, 0)(0) = x);
  EXPECT_MISUSE("[1, 1] is no order of the 2 dimensions", in.transpose({1, 1}));
  EXPECT_MISUSE("makes 6 elements out of the 4",
                b.scratch<int>({4}).reshape({2, 3}));
  EXPECT_MISUSE("must be a multiple of 2 to view it as f64",
                b.scratch<int>({3}).reinterpret<double>());
  EXPECT_MISUSE("bool cannot be reinterpreted", bytes.reinterpret<bool>());
  EXPECT_MISUSE("not a reinterpreted one",
                b.atomic(out.reinterpret<int>(), {0}, Op::Add, n));
  EXPECT_MISUSE("a view needs an array, not a variable", sum.reshape({1}));
  EXPECT_MISUSE("a table is written", b.table(Ints{1})(0) = n);
  EXPECT_MISUSE("needs 16 bytes, not 12", b.table(Ints{1, 2, 3}, {2, 2}));
}

TEST(Misuse, CallsCombinersAndPrints) {
  static const auto define = [] {
    Builder callee = Builder::function("f");
    Array target = callee.output<float>({2});
    target(0) = callee.scalar<float>();
    callee.result(1);
    return callee;
  };
  EXPECT_MISUSE("'f' takes 2 arguments, not 1",
                b.call(define(), {out})[0].getArray());
  EXPECT_MISUSE("argument 0 of 'f' must be an array",
                b.call(define(), {sum, x}));
  EXPECT_MISUSE("argument 1 of 'f' must be f32, not i32",
                b.call(define(), {out, n}));
  EXPECT_MISUSE("must have rank 1 and elements of f32",
                b.call(define(), {bytes, x}));
  EXPECT_MISUSE("must have the size 2 in dimension 0, not 3",
                b.call(define(), {out.slice(0, 3), x}));
  EXPECT_MISUSE("the input 'in' is written",
                b.call(define(), {in.pick(0, 0), x}));
  EXPECT_MISUSE("a value is used as an array",
                b.call(define(), {out, x})[0].getArray());
  EXPECT_MISUSE("'program' calls itself", b.call(b, {}));
  EXPECT_MISUSE("is not from Builder::function", b.call(Builder("entry"), {}));
  EXPECT_MISUSE("a function is added to after its first call",
                Builder callee = define();
                b.call(callee, {out, x}); callee.setLocation({"f.dsl", 3, 7});
                callee.result(2));
  EXPECT_MISUSE("is given one variable twice",
                b.beginJointCombiner({sum, sum}, {x, x}));
  EXPECT_MISUSE("a combiner of 1 variable gives 2 values",
                b.endJointCombiner(b.beginCombiner(sum, x)));
  EXPECT_MISUSE("has 2 places, but is given 1 value", b.print("{} {}", {x}));
  EXPECT_MISUSE("neither doubled nor part of {}", b.print("{0}", {x}));
}

TEST(Misuse, Loops) {
  EXPECT_MISUSE("a loop's step cannot be 0", b.beginLoop(range(0, 4, 0)));
  EXPECT_MISUSE("step cannot be -9223372036854775808",
                b.beginLoop(range(4, 0, INT64_MIN)));
  EXPECT_MISUSE("breakLoop() has no open loop", b.beginIf(n > 0),
                b.breakLoop());
  EXPECT_MISUSE("cannot leave a parallel loop", b.beginLoop(2),
                b.beginParallel(2), b.breakLoop());
  EXPECT_MISUSE("continueLoop() stands in a while condition", b.beginLoop(2),
                b.beginWhile(), b.continueLoop());
  EXPECT_MISUSE("cannot follow continueLoop()", b.beginParallel(2),
                b.when(n > 0, [&] { b.continueLoop(); }), addOwn(x));
  EXPECT_MISUSE("nested deeper than the limit", b.beginLoop(2);
                for (int k = 0; k < 300; ++k)
                    b.when(n == k, [&] { b.continueLoop(); }));
  EXPECT_MISUSE("a request needs at least 1 lane, not 0",
                b.beginLoop(4, lanes(0)));
  EXPECT_MISUSE("has 2 lane counts, but its loop has 1 range",
                b.beginLoop(4, lanes(2, 2)));
  EXPECT_MISUSE("needs at least one range",
                b.beginParallel(std::vector<Range>()));
  EXPECT_MISUSE("the body takes 1 counter, but the parallel loop has 2",
                b.parallel({4, 4}, [](const Value &) {}));
}

TEST(Misuse, Reductions) {
  EXPECT_MISUSE("a parallel loop assigns a variable from outside it",
                b.beginParallel(4);
                sum = sum + x);
  EXPECT_MISUSE("reads a variable that it reduces into", b.beginParallel(4);
                sum += x; out(0) = sum);
  EXPECT_MISUSE("reads a variable that it reduces into", b.beginParallel(4);
                out(0) = sum; b.beginParallel(4); sum += x);
  EXPECT_MISUSE("by both add and mul", b.beginParallel(4); sum += x; sum *= x);
  EXPECT_MISUSE("by both a combiner and add", b.beginParallel(4);
                sum += addOwn(x));
  EXPECT_MISUSE("cannot reduce by div", b.beginParallel(4); sum /= x);
  EXPECT_MISUSE("or does not apply to f32", b.beginParallel(4); sum |= x);
  EXPECT_MISUSE("a reduction needs a variable, not the output",
                b.reduce(out, Op::Add, x));
  EXPECT_MISUSE("stand directly in that loop", b.beginParallel(4);
                b.beginIf(x > 0); addOwn(x));
  EXPECT_MISUSE("must be the only update", b.beginParallel(4);
                addOwn(addOwn(x)));
  EXPECT_MISUSE("a combiner uses a value of one iteration",
                Values i = b.beginParallel(4);
                b.beginCombiner(sum, x); out(i));
  EXPECT_MISUSE("a combiner writes the output", b.beginCombiner(sum, x);
                out(0) = x);
  EXPECT_MISUSE("a combiner uses a variable from outside it",
                b.beginCombiner(sum, x);
                b.endCombiner(sum));
  EXPECT_MISUSE("the value of a combiner must be f32, not i32",
                b.beginCombiner(sum, x);
                b.endCombiner(n));
}

TEST(Misuse, Handles) {
  EXPECT_MISUSE("default-constructed", out(0) = Value());
  EXPECT_MISUSE("default-constructed", x + exp(Value()));
  EXPECT_MISUSE("default-constructed", b.variable(Value()));
  EXPECT_MISUSE("from another builder", x + Scene().x);
  EXPECT_MISUSE("from another builder", Scene().x + x);
  EXPECT_MISUSE("from another builder", b.result(Scene().x));
  EXPECT_MISUSE("from another builder", Scene().out(0) = x);
  EXPECT_MISUSE("from another builder", Scene().sum += x);
  EXPECT_MISUSE("from another builder", b.load(Scene().out, {0}));
  EXPECT_MISUSE("used after finish()", b.finish(); out(0) = x);
  EXPECT_MISUSE("no such name", b.fail("no such name"));
}

TEST(Misuse, HandScheduledKernels) {
  auto errorOf = [](auto misuse) {
    Builder b = Builder::handScheduled("kernel");
    misuse(b);
    return b.getError().value_or(Error()).message;
  };
  EXPECT_MISUSE("query() needs a kernel from Builder::handScheduled",
                b.query(Query::LocalId));
  EXPECT_MISUSE("barrier() needs", b.barrier());
  EXPECT_MISUSE("local() needs", b.local<int>({4}));
  EXPECT_MISUSE("shuffle() needs", b.shuffle(Shuffle::Xor, x, 1));
  EXPECT_THAT(errorOf([](Builder &b) { b.query(Query::GlobalSize, 3); }),
              HasSubstr("an axis must be 0, 1 or 2, not 3"));
  EXPECT_THAT(errorOf([](Builder &b) { b.query(Query::LaneId, 1); }),
              HasSubstr("takes no axis"));
  EXPECT_THAT(errorOf([](Builder &b) { b.result(1); }),
              HasSubstr("has no results"));
  EXPECT_THAT(errorOf([](Builder &b) { b.local<int>({kDynamic}); }),
              HasSubstr("needs static sizes"));
  EXPECT_THAT(errorOf([](Builder &b) { b.scratch<int>({b.scalar<int>()}); }),
              HasSubstr("needs constant sizes"));
  EXPECT_THAT(Builder::handScheduled("k", FloatMode::Exact, Size3{4, 0})
                  .finish()
                  .error->message,
              HasSubstr("cannot have 0 work-items on axis 1"));
}

TEST(Misuse, NumbersThatNameNothing) {
  EXPECT_MISUSE("200 is not an operation", b.apply(Op{200}, {x}));
  EXPECT_MISUSE("200 is not an operation", b.beginParallel(4);
                b.reduce(sum, Op{200}, x));
  EXPECT_MISUSE("200 is not a scalar type", b.cast(ScalarType{200}, x));
  EXPECT_MISUSE("200 is not a scalar type", b.scratch(ScalarType{200}, {}));
  EXPECT_MISUSE("200 is not a float mode", b.setFloatMode(FloatMode{200}));
  EXPECT_MISUSE("200 is not an order", b.input<int>(1, {.order = Order{200}}));
  EXPECT_MISUSE("must be Read or ReadWrite",
                b.parameter(ScalarType::I8, 1, Access::None));
}

TEST(Misuse, TheFirstErrorReachesTheCompiler) {
  Scene scene;
  scene.b.setLocation({"f.dsl", 3, 7});
  Value wrong = scene.x + scene.n;
  EXPECT_FALSE(wrong.getType());
  scene.b.setLocation({"f.dsl", 4, 1});
  scene.b.parallel({wrong, 2}, [&](const Value &i, const Value &j) {
    scene.in(i, j) = wrong;
  });
  Result<Artifact> artifact = JIT().compile(scene.b.finish(), "host");
  EXPECT_ERROR(artifact, "mixed types");
  EXPECT_EQ(artifact.error().location.line, 3U);
  EXPECT_ERROR(JIT().compile(Builder("").finish(), "host"),
               "must not be empty");
}

TEST(Misuse, TheCompilersErrorsHaveLocationsToo) {
  Builder b("program");
  b.setLocation({"f.dsl", 3, 7});
  b.print("here");
  Result<Artifact> artifact = JIT().compile(b.finish(), "vulkan");
  ASSERT_TRUE(failsWith(artifact, "the program prints"));
  EXPECT_EQ(artifact.error().location, (SourceLocation{"f.dsl", 3, 7}));
}

TEST(Misuse, TheDeepestNestCompiles) {
  Scene scene;
  for (int depth = 0; depth < 240; ++depth)
    scene.b.beginIf(scene.n > depth);
  scene.out(0) = scene.x;
  for (int depth = 0; depth < 240; ++depth)
    scene.b.endIf();
  must(JIT({.cache = false}).compile(scene.b.finish(), "host"));
}

// What would lose an assignment does not compile.
static_assert(!std::is_assignable_v<Element &, Value>);
static_assert(!std::is_assignable_v<Value, Value>);
static_assert(!std::is_copy_constructible_v<Variable>);
static_assert(!std::is_swappable_v<Variable>);
static_assert(!std::is_default_constructible_v<Array>);
static_assert(!std::is_constructible_v<bool, Value>);

} // namespace
