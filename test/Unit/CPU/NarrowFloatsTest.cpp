// The oldest x86-64 has no instruction for f16 or bf16, so it takes every one
// of our own conversions. The JIT would refuse a call to a support library.

#include "test/Unit/CPU/Fixture.h"

#include "lib/Support/Numbers.h"

#include <cmath>

using namespace multiramp;
using namespace multiramp::test;

namespace {

constexpr const char *mapText = R"(
func.func @map(%in: memref<?x$FROM> {llvm.noalias},
               %other: memref<?x$FROM> {llvm.noalias},
               %out: memref<?x$TO> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %in, %c0 : memref<?x$FROM>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %in[%i] : memref<?x$FROM>
    %y = memref.load %other[%i] : memref<?x$FROM>
    %z = $OP
    memref.store %z, %out[%i] : memref<?x$TO>
  } {mr.vectorize = $LANES}
  return
})";

class NarrowFloats : public testing::TestWithParam<ElementType> {
protected:
  static std::string narrow() { return std::string(toString(GetParam())); }

  /// `bitsOf(n)` is the nth of `count` first operands.
  static void check(const std::string &op, const std::string &from,
                    const std::string &to, int count,
                    const std::function<uint64_t(uint64_t)> &bitsOf) {
    std::string size = "zeros:" + std::to_string(count);
    auto setInputs = [&](std::vector<tools::Input> &inputs) {
      for (uint64_t n = 0; n < inputs[0].array.count(); ++n) {
        inputs[0].array.setBits(n, bitsOf(n));
        inputs[1].array.setBits(n, bitsOf(n * 40503 % count));
      }
    };
    static const std::vector<std::string> targets =
        findRunnableTargets({"x86-64"});
    for (const std::string &target : targets) {
      for (const char *lanes : {"1", "8"}) {
        std::string text = fill(
            mapText,
            {{"$OP", op}, {"$FROM", from}, {"$TO", to}, {"$LANES", lanes}});
        EXPECT_EQ(findDifference(text, {size, size, size}, target, setInputs),
                  "")
            << op << " from " << from << " on " << target << ", " << lanes;
      }
    }
  }

  /// Each midpoint between two narrow floats, and the `wide` ones beside it.
  static uint64_t nearMidpoint(ElementType wide, uint64_t n) {
    double low = decodeFloat(GetParam(), n / 3);
    double high = decodeFloat(GetParam(), (n / 3 + 1) & 0xffff);
    if (std::isinf(high))
      high = 2 * low - decodeFloat(GetParam(), n / 3 - 1);
    return encodeFloat(wide, low / 2 + high / 2) + n % 3 - 1;
  }
};

TEST_P(NarrowFloats, ExtendEveryValue) {
  for (const char *wide : {"f32", "f64"})
    check("arith.extf %x : $FROM to $TO", narrow(), wide, 65536,
          std::identity());
}

TEST_P(NarrowFloats, TruncateRoundsOnce) {
  for (ElementType wide : {ElementType::F32, ElementType::F64})
    check("arith.truncf %x : $FROM to $TO", std::string(toString(wide)),
          narrow(), 3 * 65536,
          [&](uint64_t n) { return nearMidpoint(wide, n); });
}

TEST_P(NarrowFloats, IntegersRoundOnce) {
  // Nine leading bits, which make a tie for bf16, at each scale, plus -1 to 1.
  auto nearTie = [](uint64_t n) {
    return ((n / 3 % 61 * 17 - 512) << (n / 183)) + n % 3 - 1;
  };
  for (const char *type : {"i32", "i64"})
    for (std::string op : {"arith.sitofp", "arith.uitofp"})
      check(op + " %x : $FROM to $TO", type, narrow(), 183 * 55, nearTie);
}

TEST_P(NarrowFloats, Arithmetic) {
  auto spread = [](uint64_t n) { return n * 11; };
  for (std::string op : {"addf", "mulf", "divf", "remf", "maximumf"})
    check("arith." + op + " %x, %y : $TO", narrow(), narrow(), 5958, spread);
  check("arith.negf %x : $TO", narrow(), narrow(), 5958, spread);
  check("arith.cmpf olt, %x, %y : $FROM", narrow(), "i1", 5958, spread);
}

INSTANTIATE_TEST_SUITE_P(, NarrowFloats,
                         testing::Values(ElementType::F16, ElementType::BF16),
                         [](const auto &info) {
                           return std::string(toString(info.param));
                         });

} // namespace
