#include "test/Unit/Interpreter/Fixture.h"

namespace multiramp::interp {
namespace {

TEST(Control, CarriedValuesAreSwappedAtOnce) {
  EXPECT_THAT(resultsOf(R"(
    func.func @main(%x: i32, %y: i32, %z: i32) -> (i32, i32, i32) {
      %r:3 = affine.for %i = 0 to 4 iter_args(%a = %x, %b = %y, %c = %z)
          -> (i32, i32, i32) {
        affine.yield %c, %a, %b : i32, i32, i32
      }
      return %r#0, %r#1, %r#2 : i32, i32, i32
    })",
                        {scalar(1), scalar(2), scalar(3)}),
              ElementsAre(3, 1, 2));
}

std::vector<int64_t> tripsOf(llvm::StringRef keyword, int lower, int upper,
                             int step) {
  return resultsOf(llvm::formatv(R"(
    func.func @main(%lower: i8, %upper: i8, %step: i8) -> i32 {{
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %n = scf.for {0} %i = %lower to %upper step %step iter_args(%k = %zero)
          -> i32 : i8 {{
        %next = arith.addi %k, %one : i32
        scf.yield %next : i32
      }
      return %n : i32
    })",
                                 keyword)
                       .str(),
                   {scalar(lower), scalar(upper), scalar(step)});
}

TEST(Control, TripCounts) {
  EXPECT_THAT(tripsOf("", 3, 3, 1), ElementsAre(0));
  EXPECT_THAT(tripsOf("", 9, 3, 1), ElementsAre(0));
  EXPECT_THAT(tripsOf("", -5, 5, 3), ElementsAre(4));
  EXPECT_THAT(tripsOf("", -128, 127, 100), ElementsAre(3));
  EXPECT_THAT(tripsOf("unsigned", 100, 250, 50), ElementsAre(3));
}

TEST(Control, WhileAndIf) {
  EXPECT_THAT(resultsOf(R"(
    func.func @main(%start: i32) -> i32 {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      %r:2 = scf.while (%v = %start, %n = %c0) : (i32, i32) -> (i32, i32) {
        %more = arith.cmpi ne, %v, %c1 : i32
        scf.condition(%more) %n, %v : i32, i32
      } do {
      ^body(%n: i32, %v: i32):
        %odd = arith.trunci %v : i32 to i1
        %w = scf.if %odd -> i32 {
          %t = arith.muli %v, %c3 : i32
          %u = arith.addi %t, %c1 : i32
          scf.yield %u : i32
        } else {
          %h = arith.shrui %v, %c1 : i32
          scf.yield %h : i32
        }
        %m = arith.addi %n, %c1 : i32
        scf.yield %w, %m : i32, i32
      }
      return %r#0 : i32
    })",
                        {scalar(27)}),
              ElementsAre(111));
}

TEST(Control, ParallelLoopsReduce) {
  EXPECT_THAT(resultsOf(R"(
    func.func @main(%start: index) -> (index, i32, i32) {
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %sum = scf.parallel (%i, %j) = (%c1, %c1) to (%c4, %c4) step (%c1, %c1)
          init (%start) -> index {
        %p = arith.muli %i, %j : index
        scf.reduce(%p : index) {
        ^combine(%a: index, %b: index):
          %s = arith.addi %a, %b : index
          scf.reduce.return %s : index
        }
      }
      %r:2 = affine.parallel (%i) = (2) to (9) step (3)
          reduce ("muli", "ori") -> (i32, i32) {
        %n = arith.index_cast %i : index to i32
        affine.yield %n, %n : i32, i32
      }
      return %sum, %r#0, %r#1 : index, i32, i32
    })",
                        {scalar(100)}),
              ElementsAre(136, 80, 15));
}

TEST(Control, ForallAndSwitch) {
  std::vector<int64_t> out(4);
  resultsOf(R"(
    func.func @main(%out: memref<4xindex>) {
      scf.forall (%i) in (4) {
        %v = scf.index_switch %i -> index
        case 2 { %c = arith.constant 20 : index  scf.yield %c : index }
        case 0 { %c = arith.constant 7 : index  scf.yield %c : index }
        default { scf.yield %i : index }
        memref.store %v, %out[%i] : memref<4xindex>
      }
      return
    })",
            {arrayOf(out)});
  EXPECT_THAT(out, ElementsAre(7, 1, 20, 3));
}

TEST(Control, AffineDivisionFloors) {
  EXPECT_THAT(resultsOf(R"(
    func.func @main(%x: index) -> (index, index, index, index, index, index) {
      %floor = affine.apply affine_map<(d) -> (d floordiv 4)>(%x)
      %ceil = affine.apply affine_map<(d) -> (d ceildiv 4)>(%x)
      %mod = affine.apply affine_map<(d) -> (d mod 4)>(%x)
      %min = affine.min affine_map<()[s] -> (2 * s, 0, s)>()[%x]
      %parts:2 = affine.delinearize_index %x into (5) : index, index
      %same = affine.linearize_index [%parts#0, %parts#1] by (5) : index
      %taken = affine.if affine_set<(d) : (-d >= 0, d + 7 == 0)>(%x) -> index {
        affine.yield %parts#1 : index
      } else {
        affine.yield %x : index
      }
      return %floor, %ceil, %mod, %min, %same, %taken
          : index, index, index, index, index, index
    })",
                        {scalar(-7)}),
              ElementsAre(-2, -1, 1, -14, -7, 3));
}

constexpr llvm::StringLiteral kTriangle = R"(
  func.func @main(%n: i64) -> i64 {
    %c0 = arith.constant 0 : i64
    %c1 = arith.constant 1 : i64
    %done = arith.cmpi eq, %n, %c0 : i64
    %r = scf.if %done -> i64 {
      scf.yield %c0 : i64
    } else {
      %m = arith.subi %n, %c1 : i64
      %rest = func.call @main(%m) : (i64) -> i64
      %sum = arith.addi %rest, %n : i64
      scf.yield %sum : i64
    }
    return %r : i64
  })";

TEST(Control, Recursion) {
  EXPECT_THAT(resultsOf(kTriangle, {scalar(1000)}), ElementsAre(500500));
  EXPECT_THAT(interpret(kTriangle, {scalar(-1)}).error,
              HasSubstr("nests calls too deeply"));
}

TEST(Control, IterationLimitEndsAnEndlessLoop) {
  Outcome outcome = interpret(R"(func.func @main(%c: i1) {
      scf.while : () -> () { scf.condition(%c) } do { scf.yield }
      return
    })",
                              {scalar(1)}, {.iterationLimit = 1000});
  EXPECT_THAT(outcome.error, HasSubstr("2: 'scf.while' is still looping"));
}

TEST(Control, WhatCannotRunIsNamed) {
  EXPECT_EQ(errorOf("%v = vector.vscale"),
            "1: 'vector.vscale' is not an op that the interpreter knows");
  EXPECT_THAT(errorOf("%v = arith.constant 1 : i128"), HasSubstr("'i128'"));
  EXPECT_THAT(errorOf("%v = ub.poison : vector<1000000x1000000xf32>"),
              HasSubstr("cannot hold"));
  EXPECT_THAT(interpret(R"(
    func.func private @elsewhere()
    func.func @main() { func.call @elsewhere() : () -> ()  return })")
                  .error,
              HasSubstr("no body to interpret: @elsewhere"));
}

} // namespace
} // namespace multiramp::interp
