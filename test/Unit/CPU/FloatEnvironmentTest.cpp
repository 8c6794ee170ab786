// The host's floating-point environment changes no result, and is left as it
// was. test/lit/CPU/float-environment.test covers objects without the runtime.

#include "lib/Support/FloatEnvironment.h"
#include "multiramp/Builder.h"
#include "test/Unit/CPU/Fixture.h"
#include "tools/Harness/Reference.h"

#include <cmath>
#include <thread>

using namespace multiramp;
using namespace multiramp::test;

namespace {

using Floats = std::vector<float>;
using Bits = std::vector<uint32_t>;

/// The processor's modes and flags.
std::pair<uint64_t, int> readEnvironment() {
  std::fenv_t now;
  std::fegetenv(&now);
#ifdef __x86_64__
  return {uint64_t{now.__control_word} << 32 | now.__mxcsr,
          std::fetestexcept(FE_ALL_EXCEPT)};
#else
  return {now.__fpcr, std::fetestexcept(FE_ALL_EXCEPT)};
#endif
}

void flushDenormals() {
  std::fenv_t now;
  std::fegetenv(&now);
#ifdef __x86_64__
  now.__mxcsr |= 0x8040;
#else
  now.__fpcr |= 1 << 24;
#endif
  std::fesetenv(&now);
}

struct HostMode {
  const char *name;
  void (*enter)();

  friend void PrintTo(const HostMode &mode, std::ostream *out) { // NOLINT
    *out << mode.name;
  }
};

const HostMode kHostModes[] = {
    {"Default", [] {}},
    {"RaisedFlags", [] { std::feraiseexcept(FE_OVERFLOW | FE_DIVBYZERO); }},
    {"Downward", [] { std::fesetround(FE_DOWNWARD); }},
    {"Flushing", flushDenormals},
    {"Trapping", [] { feenableexcept(FE_ALL_EXCEPT); }}};

/// What `body` gives in `mode`, which it must leave as it is.
template <typename Body>
auto runIn(const HostMode &mode, const Body &body) {
  DefaultFloatEnvironment restore;
  mode.enter();
  auto before = readEnvironment();
  auto outcome = body();
  EXPECT_EQ(readEnvironment(), before);
  return outcome;
}

Bits bitsOf(const Floats &values) {
  Bits bits;
  for (float value : values)
    bits.push_back(std::bit_cast<uint32_t>(value));
  return bits;
}

/// Quotients that are rounded up, denormal, of a denormal, and infinite.
struct Division {
  explicit Division(size_t count) {
    constexpr float cases[][3] = {{1, 3, 0x1.555556p-2F},
                                  {0x1p-120F, 1024, 0x1p-130F},
                                  {0x1p-140F, 0x1p-40F, 0x1p-100F},
                                  {1, 0, INFINITY}};
    for (size_t n = 0; n < count; ++n) {
      a.push_back(cases[n % 4][0]);
      b.push_back(cases[n % 4][1]);
      exact.push_back(cases[n % 4][2]);
      flushed.push_back(n % 4 == 1 || n % 4 == 2 ? 0 : exact.back());
    }
  }

  Floats a, b, exact, flushed;
};

constexpr const char *kLoop = R"(
func.func @divide(%a: memref<?xf32>, %b: memref<?xf32>,
                  %out: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = memref.load %b[%i] : memref<?xf32>
    %q = arith.divf %x, %y : f32
    memref.store %q, %out[%i] : memref<?xf32>
  } {mr.vectorize = 8}
  return
})";

/// The barrier puts each work-item on a fiber.
constexpr const char *kHandScheduled = R"(
gpu.module @kernels {
  gpu.func @divide(%a: memref<?xf32>, %b: memref<?xf32>,
                   %out: memref<?xf32>) kernel {
    %i = gpu.global_id x
    %x = memref.load %a[%i] : memref<?xf32>
    gpu.barrier
    %y = memref.load %b[%i] : memref<?xf32>
    %q = arith.divf %x, %y : f32
    memref.store %q, %out[%i] : memref<?xf32>
    gpu.return
  }
})";

/// On a GPU, this is all in the host program.
constexpr const char *kScalar = R"(
func.func @divide(%x: f32, %y: f32) -> f32 {
  %q = arith.divf %x, %y : f32
  return %q : f32
})";

constexpr size_t kEnoughForThreads = 1 << 20;

class FloatEnvironmentTest : public OnCPU,
                             public testing::WithParamInterface<HostMode> {
protected:
  template <typename Body>
  auto inHostMode(const Body &body) {
    return must(runIn(GetParam(), body));
  }

  /// Threads that are in the host's mode, and check that they stay in it.
  Device openWithHostThreads() {
    struct HostThreads : ThreadPool {
      void parallelFor(int64_t count, Body body, void *closure) override {
        std::jthread([&] {
          runIn(mode, [&] { return body(closure, 0, count), 0; });
        }).join();
      }
      HostMode mode = GetParam();
    };
    return must(
        Device::open("cpu", {.threadPool = std::make_shared<HostThreads>()}));
  }

  /// Runs a loop or a grid of `count` quotients on both kinds of threads.
  void expectQuotients(const char *text, size_t count, bool flushes) {
    Division division(count);
    for (const Device &each : {device, openWithHostThreads()}) {
      Kernel kernel = inHostMode([&] {
        return jit.compile({text}, each, {.flushDenormals = flushes});
      });
      Queue own = must(each.createQueue());
      Floats out(count);
      inHostMode([&] {
        return text == kLoop
                   ? own.call(kernel, {division.a, division.b, out})
                   : own.launch(kernel, Grid::groups({int64_t(count / 8)}, {8}),
                                {division.a, division.b, out});
      });
      EXPECT_TRUE(bitsOf(out) ==
                  bitsOf(flushes ? division.flushed : division.exact))
          << count << " elements";
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, FloatEnvironmentTest, testing::ValuesIn(kHostModes),
                         testing::PrintToStringParamName());

TEST_P(FloatEnvironmentTest, LoopsOnAnyThreads) {
  // Five leave inactive lanes, which divide zero by zero.
  for (size_t count : {size_t{5}, kEnoughForThreads})
    expectQuotients(kLoop, count, /*flushes=*/false);
}

TEST_P(FloatEnvironmentTest, WorkItemsOnFibers) {
  for (size_t count : {8, 256})
    expectQuotients(kHandScheduled, count, /*flushes=*/false);
}

TEST_P(FloatEnvironmentTest, FlushingIsTheKernelsChoice) {
  for (size_t count : {size_t{5}, kEnoughForThreads})
    expectQuotients(kLoop, count, /*flushes=*/true);
  for (size_t count : {8, 256})
    expectQuotients(kHandScheduled, count, /*flushes=*/true);
  // The workers have not kept that mode.
  expectQuotients(kLoop, kEnoughForThreads, /*flushes=*/false);
}

TEST_P(FloatEnvironmentTest, ScalarArgumentsAndHostPrograms) {
  for (const char *name : {"cpu", "vulkan"}) {
    Device each = inHostMode([&] { return Device::open(name); });
    Kernel kernel = inHostMode([&] { return jit.compile({kScalar}, each); });
    Queue own = must(each.createQueue());
    auto divide = [&](auto x, auto y) {
      float quotient = 0;
      inHostMode([&] { return own.call(kernel, {x, y}, {&quotient}); });
      return quotient;
    };
    Division division(4);
    for (size_t n = 0; n < 4; ++n)
      EXPECT_EQ(divide(division.a[n], division.b[n]), division.exact[n]);
    EXPECT_EQ(divide(0.1, 1), 0.1F) << "a double is rounded to nearest";
    EXPECT_EQ(divide(0x1p-140, 1), 0x1p-140F);
  }
}

TEST_P(FloatEnvironmentTest, TheCompilerFoldsAlike) {
  Source source{R"(
    func.func @fold(%x: f32, %y: f32) -> (f32, f32, f32) {
      %root = math.sqrt %x : f32
      %power = math.exp %x : f32
      return %root, %power, %y : f32, f32, f32
    })"};
  CompileOptions options = {.constants = {{"x", 0.1}, {"y", 0x1p-140}}};
  for (const char *target : {"host", "vulkan"}) {
    auto emit = [&] {
      return jit.emit(source, target, OutputForm::Artifact, options);
    };
    EXPECT_EQ(inHostMode(emit), must(emit()));
  }
}

TEST_P(FloatEnvironmentTest, TheBuilderRoundsLiteralsAlike) {
  auto build = [] {
    Builder b("literals");
    Value x = b.scalar<float>("x");
    b.result(x * 0.1 + 0x1p-140);
    return b.finish();
  };
  Source source = runIn(GetParam(), build);
  EXPECT_FALSE(source.error);
  EXPECT_EQ(source.bytes, build().bytes);
}

TEST_P(FloatEnvironmentTest, TheInterpreter) {
  using namespace tools;
  Reference reference = must(Reference::load({kScalar}, ""));
  Division division(4);
  auto scalar = [](float value) {
    return tools::Array::scalar(ElementType::F32,
                                std::bit_cast<uint32_t>(value));
  };
  for (size_t n = 0; n < 4; ++n) {
    std::vector<Input> inputs = {{scalar(division.a[n])},
                                 {scalar(division.b[n])}};
    EXPECT_EQ(inHostMode([&] { return reference.run(inputs); }).back().array,
              scalar(division.exact[n]));
  }
}

class FlushingTest : public OnCPU {
protected:
  template <typename T>
  T evaluate(const std::string &target, const std::string &signature,
             const std::string &body, const Argument &x) {
    Source source{"func.func @f" + signature + " {\n" + body + "}"};
    Kernel kernel = must(jit.load(
        must(jit.compile(source, target, {.flushDenormals = true})), device));
    T result = 1;
    must(queue.call(kernel, {x}, {&result}));
    return result;
  }
};

TEST_F(FlushingTest, MathFunctionsTakeADenormalForZero) {
  auto apply = [&](const std::string &op) {
    return evaluate<double>("host", "(%x: f64) -> f64",
                            "%y = " + op + " : f64\nreturn %y : f64",
                            0x1p-1060);
  };
  EXPECT_EQ(apply("math.log %x"), -INFINITY);
  EXPECT_EQ(apply("math.exp %x"), 1);
  EXPECT_EQ(apply("math.sqrt %x"), 0);
  EXPECT_EQ(apply("math.powf %x, %x"), 1);
  EXPECT_TRUE(std::isnan(apply("arith.remf %x, %x")));
}

TEST_F(FlushingTest, F16KeepsItsDenormals) {
  for (const std::string &target : findRunnableTargets({"x86-64"}))
    EXPECT_EQ(evaluate<float>(target, "(%x: f16) -> f32",
                              "%y = arith.addf %x, %x : f16\n"
                              "%z = arith.extf %y : f16 to f32\n"
                              "return %z : f32",
                              0x1p-20),
              0x1p-19F)
        << target;
}

} // namespace
