// Casts out of range, wide shifts and huge steps give one result everywhere.

#include "lib/Support/Numbers.h"
#include "test/Unit/BadInput/Programs.h"
#include "test/Unit/Template.h"
#include "tools/Harness/DeviceCall.h"
#include "tools/Harness/Reference.h"

#include <fmt/format.h>

#include <cmath>

using namespace multiramp;
using namespace multiramp::test;
using namespace multiramp::tools;
using enum ElementType;

namespace {

/// Ops that turn %x, and perhaps %y, into a %r of `type`.
struct Formula {
  std::string ops;
  ElementType type;
};

/// Stores the result of formula `k` to `%out[k, column]`.
std::string storeAll(std::span<const Formula> formulas,
                     const std::string &column) {
  std::string text;
  for (size_t k = 0; k < formulas.size(); ++k) {
    const char *widen =
        formulas[k].type == Index ? "arith.index_cast %r : index to i64"
        : formulas[k].type == I64 ? "arith.ori %r, %r : i64"
                                  : "arith.extsi %r : $R to i64";
    text += fill(fmt::format(R"(scf.execute_region {{ {}
        %wide = {}
        %k = arith.constant {} : index
        memref.store %wide, %out[%k, {}] : memref<?x?xi64>
        scf.yield }}
        )",
                             formulas[k].ops, widen, k, column),
                 {{"$R", std::string(toString(formulas[k].type))}});
  }
  return text;
}

Array arrayOf(ElementType type, const std::vector<uint64_t> &bits) {
  Array array = must(Array::zeros(type, {static_cast<int64_t>(bits.size())}));
  for (size_t k = 0; k < bits.size(); ++k)
    array.setBits(k, bits[k]);
  return array;
}

std::string literalOf(ElementType type, uint64_t bits) {
  return isFloat(type) ? fmt::format("0x{:X}", bits)
                       : std::to_string(signExtend(type, bits));
}

/// The numbers around each limit of each integer type.
Array floatsAtLimits(ElementType type) {
  std::vector<uint64_t> bits;
  for (double x : {1.0 * NAN, -1.0 * NAN, HUGE_VAL, -HUGE_VAL, 1e30, -1e30,
                   300.0, 0.0, -0.0, 0.99, -0.99, 1.5, -1.5})
    bits.push_back(encodeFloat(type, x));
  for (int power : {0, 1, 7, 8, 15, 16, 31, 32, 63, 64})
    for (double sign : {1, -1}) {
      double limit = std::ldexp(sign, power);
      uint64_t exact = encodeFloat(type, limit);
      bits.insert(bits.end(),
                  {exact, exact - 1, exact + 1, encodeFloat(type, limit - 1)});
    }
  return arrayOf(type, bits);
}

class Numbers : public OnEachDevice {
protected:
  /// Applies the formulas to each pair of elements: in scalar code, in lanes,
  /// and for a few as arguments and as constants.
  void expectAgreement(std::span<const Formula> formulas, const Array &xs,
                       const Array &ys) {
    auto run = [&](const std::string &body, size_t scalar,
                   const CompileOptions &options = {}) {
      Source source = {fill(
          R"(func.func @main(%xs: memref<?x$T>, %ys: memref<?x$T>, %out: memref<?x?xi64> {llvm.noalias}, %a: $T, %b: $T) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %n = memref.dim %xs, %c0 : memref<?x$T>
          )" + body +
              "\nreturn }",
          {{"$T", std::string(toString(xs.type))}})};
      Input inputs[] = {
          {xs},
          {ys},
          {must(Array::zeros(I64, {std::ssize(formulas), xs.sizes[0]}))},
          {Array::scalar(xs.type, xs.getBits(scalar))},
          {Array::scalar(xs.type, ys.getBits(scalar))}};
      DeviceCall call = must(DeviceCall::prepare(
          *device, must(jit.compile(source, *device, options)), inputs));
      must(call.run());
      std::vector<Output> expected =
          must(must(Reference::load(source, "")).run(inputs));
      EXPECT_EQ(errorOf(compareOutputs(must(call.readOutputs()), expected, {})),
                "")
          << source.bytes;
    };
    const std::string loop = "scf.parallel (%i) = (%c0) to (%n) step (%c1) {\n";
    std::string loads = loop +
                        "%x = memref.load %xs[%i] : memref<?x$T>\n%y = "
                        "memref.load %ys[%i] : memref<?x$T>\n" +
                        storeAll(formulas, "%i");
    run(loads + "} {mr.vectorize = 1}", 0);
    run(loads + "} {mr.vectorize = 8}", 0, {.unchecked = true});

    std::string constants;
    for (size_t k = 0; k < 8; ++k) {
      run(fill(loop + storeAll(formulas, "%i") + "} {mr.vectorize = 1}",
               {{"%x", "%a"}, {"%y", "%b"}}),
          k);
      constants += fmt::format("scf.execute_region {{ %x = arith.constant {} : "
                               "$T\n%y = arith.constant {} : $T\n%i = "
                               "arith.constant {} : index\n{}scf.yield }}\n",
                               literalOf(xs.type, xs.getBits(k)),
                               literalOf(xs.type, ys.getBits(k)), k,
                               storeAll(formulas, "%i"));
    }
    run(constants, 0);
  }

  JIT jit{{.maxDiskCacheBytes = 0}};
};

TEST_P(Numbers, CastsSaturate) {
  std::vector<Formula> casts;
  for (ElementType to : {I1, I8, I16, I32, I64})
    for (const char *op : {"fptosi", "fptoui"})
      casts.push_back({fmt::format("%r = arith.{} %x : $T to $R", op), to});
  for (ElementType from : {F16, BF16, F32, F64})
    expectAgreement(casts, floatsAtLimits(from), floatsAtLimits(from));
}

TEST_P(Numbers, ClampsThatProveTooLittle) {
  std::vector<Formula> casts;
  for (const char *clamp :
       {"%t = arith.maximumf %x, %low : f32  %u = arith.minimumf %t, %high : "
        "f32",
        "%t = arith.maxnumf %x, %low : f32  %u = arith.minnumf %t, %high : f32",
        "%u = arith.minnumf %x, %high : f32",
        "%u = math.clampf %x to [%high, %low] : f32",
        "%t = arith.cmpf ogt, %x, %high : f32  %u = arith.select %t, %high, %x "
        ": f32",
        "%t = arith.cmpf ult, %low, %x : f32  %u = arith.select %t, %x, %low : "
        "f32",
        "%t = arith.fptoui %x : f32 to i8  %s = arith.uitofp %t : i8 to f32  "
        "%u = arith.addf %s, %high : f32"})
    for (const char *op : {"fptosi", "fptoui"})
      casts.push_back(
          {fmt::format(
               "%low = arith.constant -1.0 : f32  %high = arith.constant 128.0 "
               ": f32\n{}\n%r = arith.{} %u : f32 to i8",
               clamp, op),
           I8});
  expectAgreement(casts, floatsAtLimits(F32), floatsAtLimits(F32));
}

TEST_P(Numbers, WideShifts) {
  for (ElementType type : {I1, I8, I16, I32, I64, Index}) {
    std::vector<uint64_t> values, amounts;
    auto width = static_cast<int64_t>(bitWidth(type));
    for (int64_t amount : {width, int64_t{-1}, width + 1, width - 1, 2 * width,
                           int64_t{1} << 32, int64_t{0}, int64_t{1}})
      for (int64_t value : {-77, 77}) {
        values.push_back(truncateBits(type, value));
        amounts.push_back(truncateBits(type, amount));
      }
    std::vector<Formula> shifts;
    for (const char *op : {"shli", "shrsi", "shrui"})
      shifts.push_back({fmt::format("%r = arith.{} %x, %y : $T", op), type});
    expectAgreement(shifts, arrayOf(type, values), arrayOf(type, amounts));
  }
}

TEST_P(Numbers, ALastStepThatOverflowsEndsTheLoop) {
  std::string loop =
      "scf.for %i = %c1 to %n step %k { memref.store %one, %x[%i] : $X }";
  EXPECT_TRUE(agrees(makeProgram(loop), *device, 5, INT64_MAX));
  EXPECT_TRUE(
      agrees(makeProgram(loop + " {mr.vectorize = 4}"), *device, 5, INT64_MAX));
  Source kernel = makeProgram(
      "gpu.launch_func @kernels::@fill blocks in (%c1, %c1, %c1) threads in "
      "(%c1, %c1, %c1) args(%x : $X, %n : index, %k : index)",
      "gpu.module @kernels { gpu.func @fill(%x: $X, %n: index, %k: index) "
      "kernel { %c1 = arith.constant 1 : index  %one = arith.constant 9 : "
      "i32\n" +
          loop + "\ngpu.return } }");
  EXPECT_TRUE(agrees(kernel, *device, 5, INT64_MAX));
  EXPECT_TRUE(agrees(kernel, *device, 8, 3));
}

TEST_P(Numbers, ACopyThatOverlapsGoesInRowMajorOrder) {
  Source source =
      makeProgram(fill(R"(
      %from = memref.subview %x[%n] [5] [1] : $X to $S
      %to = memref.subview %x[%k] [5] [1] : $X to $S
      memref.copy %from, %to : $S to $S)",
                       {{"$S", "memref<5xi32, strided<[1], offset: ?>>"}}));
  EXPECT_TRUE(agrees(source, *device, 0, 2));
  EXPECT_TRUE(agrees(source, *device, 3, 2));
}

INSTANTIATE_TEST_SUITE_P(, Numbers,
                         testing::ValuesIn(Device::getBackendNames()),
                         [](const auto &info) { return info.param; });

} // namespace
