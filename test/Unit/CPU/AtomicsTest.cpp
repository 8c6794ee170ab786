#include "test/Unit/CPU/Fixture.h"

using namespace multiramp;
using namespace multiramp::test;

namespace {

/// Every iteration updates one of three cells.
std::string contend(const std::string &type, const std::string &update) {
  return fill(R"(
    func.func @contend(%in: memref<?x$T>, %cells: memref<3x$T>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %n = memref.dim %in, %c0 : memref<?x$T>
      scf.parallel (%i) = (%c0) to (%n) step (%c1) {
        %x = memref.load %in[%i] : memref<?x$T>
        %k = arith.remui %i, %c3 : index
        %old = $UPDATE
      }
      return
    })",
              {{"$UPDATE", update}, {"$T", type}});
}

std::string contendWithKind(const std::string &type, const std::string &kind) {
  return contend(type, "memref.atomic_rmw " + kind +
                           " %x, %cells[%k] : ($T, memref<3x$T>) -> $T");
}

TEST(Atomics, NoUpdateIsLost) {
  for (auto [type, kind] : {std::pair("i8", "addi"),
                            {"i64", "maxu"},
                            {"i16", "andi"},
                            {"i1", "xori"},
                            {"f32", "addf"},
                            {"f64", "minimumf"},
                            {"f16", "maximumf"},
                            {"bf16", "minnumf"}})
    EXPECT_EQ(
        findDifference(contendWithKind(type, kind), {"rand:300000", "rand:3"}),
        "")
        << type << " " << kind;
}

TEST(Atomics, Product) {
  auto makeOdd = [](std::vector<tools::Input> &inputs) {
    for (tools::Input &input : inputs)
      for (size_t n = 0; n < input.array.count(); ++n)
        input.array.setBits(n, input.array.getBits(n) | 1);
  };
  EXPECT_EQ(findDifference(contendWithKind("i32", "muli"),
                           {"rand:300000", "rand:3"}, "host", makeOdd),
            "");
}

TEST(Atomics, GenericUpdateOfFloats) {
  std::string text = contend("f32", R"(
    memref.generic_atomic_rmw %cells[%k] : memref<3xf32> {
    ^bb0(%current: f32):
      %less = arith.subf %current, %x : f32
      memref.atomic_yield %less : f32
    })");
  EXPECT_EQ(findDifference(text, {"rand:300000", "rand:3"}), "");
}

} // namespace
