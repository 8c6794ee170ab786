#include "lib/Analysis/Band.h"
#include "test/Unit/Interpreter/Fixture.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace multiramp;
using testing::ElementsAre;

namespace {

class NestTest : public testing::Test {
protected:
  /// The nest at the first loop of a function with this body.
  Nest &parse(StringRef body) {
    nest.reset();
    module = interp::parse((R"(func.func @f(%x: memref<?xf32> {llvm.noalias},
                         %y: memref<?xf32> {llvm.noalias},
                         %A: memref<?x?xf32> {llvm.noalias},
                         %keys: memref<?xindex>, %n: index, %z: f32) {
              %c0 = arith.constant 0 : index
              %c1 = arith.constant 1 : index
              %c2 = arith.constant 2 : index
              %c4 = arith.constant 4 : index
            )" + body + "\nreturn }")
                               .str());
    loops.clear();
    module->walk<WalkOrder::PreOrder>(
        [&](scf::ForOp loop) { loops.push_back(loop); });
    return nest.emplace(loops.front());
  }

  /// Of `%s`, in a loop that has loaded `%v` and yields `%next`.
  Recurrence recurrenceOf(StringRef ops) {
    return parse(llvm::formatv(R"(
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %z) -> f32 {{
          %v = memref.load %x[%i] : memref<?xf32>
          {0}
          scf.yield %next : f32
        })",
                               ops)
                     .str())
        .getLoops()[0]
        .recurrences[0];
  }

  /// Of `x[%at]` along `%i`.
  Stride strideOf(StringRef ops) {
    parse(llvm::formatv(R"(
        scf.for %i = %c0 to %n step %c1 {{
          {0}
          memref.store %z, %x[%at] : memref<?xf32>
        })",
                        ops)
              .str());
    return nest->strideOf(nest->getAccesses().back(), loops[0]);
  }

  OwningOpRef<ModuleOp> module;
  Band loops;
  std::optional<Nest> nest;
};

constexpr StringLiteral matrixVector = R"(
    scf.for %i = %c0 to %c4 step %c1 {
      scf.for %j = %c0 to %n step %c1 {
        %a = memref.load %A[%i, %j] : memref<?x?xf32>
        %v = memref.load %x[%j] : memref<?xf32>
        %old = memref.load %y[%i] : memref<?xf32>
        %new = math.fma %a, %v, %old fastmath<reassoc> : f32
        memref.store %new, %y[%i] : memref<?xf32>
      }
    })";

TEST_F(NestTest, EachFormOfASumIsAReduction) {
  for (StringRef ops : {
           "%next = arith.addf %v, %s fastmath<reassoc> : f32",
           "%next = arith.subf %s, %v fastmath<reassoc> : f32",
           "%next = math.fma %v, %v, %s fastmath<reassoc> : f32",
           R"(%is = arith.cmpf ogt, %v, %z : f32
              %more = arith.addf %s, %v fastmath<reassoc> : f32
              %next = arith.select %is, %more, %s : f32)",
       }) {
    Recurrence found = recurrenceOf(ops);
    ASSERT_EQ(found.kind, Recurrence::Kind::Reduction) << ops.str();
    EXPECT_EQ(found.reduction->kind, CombiningKind::ADD);
    EXPECT_TRUE(found.allowsLanes);
  }
}

TEST_F(NestTest, OtherRecurrences) {
  using enum Recurrence::Kind;
  struct Expected {
    StringRef ops;
    Recurrence::Kind kind;
    bool allowsLanes;
  };
  for (const Expected &expected : std::initializer_list<Expected>{
           {"%next = arith.addf %s, %v : f32", OrderedReduction, false},
           {"%next = arith.subf %v, %s fastmath<reassoc> : f32", Irregular,
            false},
           {"%next = arith.negf %v : f32", LastValue, true},
           {R"(%next = arith.addf %s, %v fastmath<reassoc> : f32
               memref.store %next, %y[%i] : memref<?xf32>)",
            Scan, true},
           {R"(%next = arith.addf %s, %v : f32
               memref.store %next, %y[%i] : memref<?xf32>)",
            Scan, false},
           {R"(%is = arith.cmpf uno, %v, %v : f32
               %next = arith.select %is, %v, %s : f32)",
            Selection, true},
           {R"(memref.store %s, %y[%i] : memref<?xf32>
               %next = arith.negf %v : f32)",
            Recomputable, true},
           {R"(memref.store %s, %x[%i] : memref<?xf32>
               %next = arith.negf %v : f32)",
            Irregular, false},
           {R"(%is = arith.cmpf ogt, %v, %s : f32
               %next = arith.select %is, %v, %s : f32)",
            Selection, true},
       }) {
    Recurrence found = recurrenceOf(expected.ops);
    EXPECT_EQ(found.kind, expected.kind) << expected.ops.str();
    EXPECT_EQ(found.allowsLanes, expected.allowsLanes) << expected.ops.str();
  }
}

TEST_F(NestTest, Strides) {
  EXPECT_EQ(strideOf("%at = arith.subi %n, %i : index").asConstant(), -1);
  EXPECT_EQ(strideOf("%at = arith.muli %i, %c4 : index").estimate, 4);
  EXPECT_FALSE(strideOf("%at = arith.addi %n, %c1 : index").moves());

  Stride halved = strideOf("%at = arith.divui %i, %c2 : index");
  EXPECT_EQ(halved.estimate, 0.5);
  EXPECT_FALSE(halved.exact);
  EXPECT_EQ(strideOf("%at = arith.remui %i, %c4 : index").estimate, 1);

  Stride clamped = strideOf("%at = arith.minsi %i, %n : index");
  EXPECT_TRUE(clamped.estimate == 1 && clamped.isRegular && !clamped.exact);

  Stride runTime = strideOf("%at = arith.muli %i, %n : index");
  EXPECT_TRUE(runTime.exact && runTime.isProbablyOne && !runTime.isNear());

  Stride loaded = strideOf("%at = memref.load %keys[%i] : memref<?xindex>");
  EXPECT_TRUE(!loaded.isRegular && !loaded.isNear() && !loaded.exact);
}

TEST_F(NestTest, AnAccessIsARampOverTheLoops) {
  parse(matrixVector);
  FailureOr<MultiRamp> ramp =
      nest->rampOf(nest->getAccesses()[1], {{loops[0], 4}, {loops[1], 8}});
  ASSERT_TRUE(succeeded(ramp));
  EXPECT_EQ(ramp->dims(), ArrayRef<Dimension>({{0, 4}, {1, 8}}));
}

TEST_F(NestTest, AnElementThatStaysInARegisterCostsNothing) {
  parse(matrixVector);
  ASSERT_EQ(nest->getUpdates().size(), 1U);
  EXPECT_EQ(nest->getUpdates()[0].holder, loops[1]);
  EXPECT_TRUE(nest->getUpdates()[0].commutes());
  auto once = [](Operation *, Value) -> int64_t { return 1; };
  EXPECT_EQ(nest->countInstructions(nest->getLoops()[1], once), 3);
  EXPECT_EQ(nest->countInstructions(nest->getLoops()[0], once), 5);
}

TEST_F(NestTest, AskingChangesNothing) {
  parse(matrixVector);
  std::string before = llvm::to_string(*module->getOperation());
  EXPECT_THAT(findIndependence(*nest, loops, false, false).loops,
              ElementsAre(true, false));
  EXPECT_TRUE(isLegalOrder(*nest, loops, {loops[1], loops[0]}));
  nest->reorder({loops[1], loops[0]});
  SmallVector<NestLoop *> around = nest->loopsAround(nest->getAccesses()[0].op);
  EXPECT_EQ(around.front()->op, loops[0]);
  EXPECT_EQ(around.front()->trips, Interval::exactly(4));
  EXPECT_EQ(around.back()->op, loops[1]);
  EXPECT_EQ(llvm::to_string(*module->getOperation()), before);
}

} // namespace
