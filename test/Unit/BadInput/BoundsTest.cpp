// The checks of a call, for each kind of access and view. Each program just
// fits its buffers at one value of %n, and is refused at the next.

#include "test/Unit/BadInput/Programs.h"

using namespace multiramp;
using namespace multiramp::test;
using testing::HasSubstr;

namespace {

struct Case {
  std::string body;
  int64_t largest;
  std::string refusal;
  std::string symbols = {};
};

std::string overN(const std::string &body) {
  return "scf.parallel (%i) = (%c0) to (%n) step (%c1) {\n" + body + "\n}";
}

const std::string xIsShort =
    "argument 0 has size 8 in dimension 0, but the call needs indices ";

const std::string xSpansLess =
    "argument 0 spans 8 elements, but the call needs indices ";

const Case cases[] = {
    {"affine.for %i = 0 to %n { affine.store %one, %x[%i * 2 + 1] : $X }", 4,
     xIsShort + "1 to 9"},
    {"affine.for %i = 0 to %n { %v = affine.vector_load %x[%i] : $X, $V\n"
     "affine.vector_store %v, %a[0, 0] : $A, $V }",
     5, xSpansLess + "0 to 8"},
    {"%v = vector.broadcast %one : i32 to $V\n"
     "vector.store %v, %x[%n] : $X, $V",
     4, xSpansLess + "5 to 8"},
    {"%v = vector.load %a[%c2, %n] : $A, $V\n"
     "vector.store %v, %x[%c0] : $X, $V",
     8, "argument 1 spans 24 elements, but the call needs indices 21 to 24"},
    {"%v = vector.broadcast %one : i32 to $V\n"
     "%all = arith.constant dense<true> : vector<4xi1>\n"
     "%at = arith.constant dense<[0, 2, 4, 6]> : $V\n"
     "vector.scatter %x[%n][%at], %all, %v : $X, $V, vector<4xi1>, $V",
     1, xSpansLess + "2 to 8"},
    {"%v = vector.broadcast %one : i32 to vector<2x3xi32>\n"
     "%r = mr.ramp %c0 [%n, 1] : vector<2x3xindex>\n"
     "mr.accumulate <add> %v, %x[%r] : $X[vector<2x3xindex>], vector<2x3xi32>",
     5, xIsShort + "0 to 8"},
    {"%r = mr.ramp %n [1] : vector<4xindex>\n"
     "%v = mr.load %a[%c1, %r] : $A[index, vector<4xindex>], $V\n"
     "vector.store %v, %x[%c0] : $X, $V",
     2, "has size 6 in dimension 1, but the call needs indices 3 to 6"},
    {overN("%o = memref.atomic_rmw addi %one, %x[%i] : (i32, $X) -> i32"), 8,
     xIsShort + "0 to 8"},
    {overN("%o = mr.compare_and_swap %x[%i], %one, %one : $X"), 8,
     xIsShort + "0 to 8"},
    {overN("func.call @clear(%x, %i) : ($X, index) -> ()"), 8,
     xIsShort + "0 to 8",
     "func.func private @clear(%x: $X, %i: index) {\n"
     "%z = arith.constant 0 : i32\n memref.store %z, %x[%i] : $X\n return }"},
    {"%t = memref.transpose %a (i, j) -> (j, i) : $A to "
     "memref<?x?xi32, strided<[1, ?]>>\n" +
         overN("memref.store %one, %t[%c0, %i] : "
               "memref<?x?xi32, strided<[1, ?]>>"),
     4, "argument 1 has size 4 in dimension"},
    {"%t = memref.collapse_shape %a [[0, 1]] : $A into $X\n" +
         overN("memref.store %one, %t[%i] : $X"),
     24, "needs indices 0 to 24"},
    {"%t = memref.expand_shape %x [[0, 1]] output_shape [%n, 2] : $X into "
     "memref<?x2xi32>\n" +
         overN("memref.store %one, %t[%i, %c1] : memref<?x2xi32>"),
     4, "makes 10 elements out of 8"},
    {"%t = memref.reinterpret_cast %a to offset: [0], sizes: [%n], "
     "strides: [5] : $A to memref<?xi32, strided<[5]>>\n" +
         overN("memref.store %one, %t[%i] : memref<?xi32, strided<[5]>>"),
     5, "argument 1 spans 24 elements, but the call needs indices 0 to 25"},
    {"%b = memref.alloc() : memref<18xi8>\n"
     "%t = memref.view %b[%c4][%n] : memref<18xi8> to $X\n" +
         overN("memref.store %one, %t[%i] : $X") +
         "%v = memref.load %t[%c0] : $X\n memref.store %v, %x[%c0] : $X",
     3, "a temporary from line 2 spans 18 bytes"},
    {"%t = memref.alloc(%n) : $X\n" + overN("memref.store %one, %t[%i] : $X") +
         "memref.copy %t, %x : $X to $X",
     8, "copies a size of 9 to a size of 8"},
    {"gpu.launch_func @k::@k blocks in (%n, %c1, %c1) threads in (%c2, %c1, "
     "%c1) args(%x : $X, %one : i32)",
     4, xIsShort + "0 to 9",
     "gpu.module @k { gpu.func @k(%x: $X, %v: i32) kernel {\n"
     "%i = gpu.global_id x\n memref.store %v, %x[%i] : $X\n gpu.return } }"},
};

using Bounds = OnEachDevice;

TEST_P(Bounds, RefuseJustTheCallsThatDoNotFit) {
  for (const Case &each : cases) {
    SCOPED_TRACE(each.body);
    Source source = makeProgram(each.body, each.symbols);
    EXPECT_THAT(errorOf(call(source, &*device, each.largest + 1, 0)),
                HasSubstr(each.refusal));
    EXPECT_TRUE(agrees(source, *device, each.largest, 0));
  }
}

TEST_P(Bounds, MasksAndConditionsAreNotRefused) {
  for (const char *body :
       {"%m = vector.create_mask %c2 : vector<4xi1>\n"
        "%v = vector.broadcast %one : i32 to $V\n"
        "vector.maskedstore %x[%n], %m, %v : $X, vector<4xi1>, $V",
        "scf.parallel (%i) = (%c0) to (%k) step (%c1) {\n"
        "%in = arith.cmpi slt, %i, %n : index\n"
        "scf.if %in { memref.store %one, %x[%i] : $X } }"})
    EXPECT_TRUE(agrees(makeProgram(body), *device, 6, 100)) << body;
}

INSTANTIATE_TEST_SUITE_P(, Bounds, testing::ValuesIn(Device::getBackendNames()),
                         [](const auto &each) { return each.param; });

} // namespace
