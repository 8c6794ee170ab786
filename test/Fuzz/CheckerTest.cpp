// The differential tests can fail: each kind of fault, planted by a pass, is
// caught. And the generator writes what it claims to.

#include "lib/IR/Remarks.h"
#include "lib/IR/Requests.h"
#include "multiramp/Passes/Pipeline.h"
#include "test/Fuzz/Generate/Generate.h"
#include "test/Fuzz/Report.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

#include <gmock/gmock.h>

#include <set>

using namespace mlir;

namespace multiramp::fuzz {
namespace {

/// What the pass "plant" does to each op.
std::function<void(Operation *)> fault;

struct Plant : PassWrapper<Plant, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Plant)
  StringRef getArgument() const override { return "plant"; }
  void runOnOperation() override { getOperation().walk(fault); }
};
const PassRegistration<Plant> registration;

/// a[i] += b[i] for i from 1 to 4, in arrays of 8 elements.
Case sampleCase(llvm::StringRef loop = "scf.for %i = %c1 to %c5 step %c1",
                llvm::StringRef subscript = "%i") {
  Case test;
  test.program = llvm::formatv(R"(
    func.func @nest(%a: memref<8xi8>, %b: memref<8xi8>) {{
      %c1 = arith.constant 1 : index
      %c5 = arith.constant 5 : index
      {0} {{
        %x = memref.load %a[{1}] : memref<8xi8>
        %y = memref.load %b[%i] : memref<8xi8>
        %sum = arith.addi %x, %y : i8
        memref.store %sum, %a[{1}] : memref<8xi8>
      } {{mr.vectorize = 4}
      return
    })",
                               loop, subscript);
  test.storages = {{ElementType::I8, 0, 8}, {ElementType::I8, 8, 8}};
  test.inputs = {Window{0, 0, {8}, {1}}, Window{1, 0, {8}, {1}}};
  test.memory.assign(16, std::byte{100});
  test.passes = {{"plant"}};
  return test;
}

/// The kind of failure, after `plant` has changed the `arith.addi` and the
/// request has had a remark with each tag.
std::string kindOf(const std::function<void(arith::AddIOp)> &plant,
                   const std::vector<RemarkTag> &tags = {RemarkTag::Vectorized},
                   bool doubts = false) {
  fault = [&](Operation *op) {
    if (auto sum = dyn_cast<arith::AddIOp>(op); sum && plant)
      plant(sum);
    if (hasRequest(op))
      for (RemarkTag tag : tags)
        emitTaggedRemark(op->getLoc(), tag) << "a fate";
  };
  Verdict verdict = Checker({.doubtsDependences = doubts}).check(sampleCase());
  return verdict.failure ? verdict.failure->kind : "none";
}

/// Loads an element of the first argument, and perhaps stores it back.
void touch(Operation *before, int64_t position, bool stores) {
  ImplicitLocOpBuilder b(before->getLoc(), before);
  mlir::Value array = before->getParentOfType<func::FuncOp>().getArgument(0);
  mlir::Value index = arith::ConstantIndexOp::create(b, position);
  mlir::Value old = memref::LoadOp::create(b, array, index);
  if (stores)
    memref::StoreOp::create(b, old, array, index);
}

void addOneInstead(arith::AddIOp sum) {
  ImplicitLocOpBuilder b(sum.getLoc(), sum);
  sum.getRhsMutable().assign(arith::ConstantIntOp::create(b, 1, 8));
}

TEST(Checker, CatchesAChangeOfMeaning) {
  EXPECT_EQ(kindOf(nullptr), "none");
  EXPECT_EQ(kindOf(addOneInstead), "wrong result");
  EXPECT_EQ(kindOf([](arith::AddIOp sum) {
              sum.setOverflowFlags(arith::IntegerOverflowFlags::nsw);
            }),
            "undefined behaviour");
  EXPECT_EQ(
      kindOf([](arith::AddIOp sum) { sum->moveBefore(sum->getPrevNode()); }),
      "error");
}

TEST(Checker, CatchesAnAccessThatChangesNoResult) {
  EXPECT_EQ(kindOf([](Operation *sum) { touch(sum, 4, true); }), "none");
  EXPECT_EQ(kindOf([](Operation *sum) { touch(sum, 5, true); }),
            "stray access");
  EXPECT_EQ(kindOf([](Operation *sum) { touch(sum, 0, false); }),
            "stray access");
}

TEST(Checker, CatchesGivingUp) {
  using enum RemarkTag;
  EXPECT_EQ(kindOf(nullptr, {}), "not one remark");
  EXPECT_EQ(kindOf(nullptr, {Vectorized, FloatOrder}), "not one remark");
  EXPECT_EQ(kindOf(nullptr, {UnsupportedOp}), "scalar without a cause");
  EXPECT_THAT(kindOf(nullptr, {MemoryDependence}, /*doubts=*/true),
              testing::StartsWith("doubtful"));
}

TEST(Checker, DiscardsWhatIsNotWellDefined) {
  Checker checker({});
  EXPECT_THAT(
      checker.check(sampleCase("scf.forall (%i) in (4)", "%c1")).whyDiscarded,
      testing::Optional(testing::HasSubstr("race")));
  EXPECT_THAT(checker.check(sampleCase("scf.forall (%i) in (9)")).whyDiscarded,
              testing::Optional(testing::HasSubstr("out of bounds")));
}

TEST(Checker, RequiresAMistakeToBeCaught) {
  registerPasses();
  auto kindAfter = [](std::vector<Pass> passes) -> std::string {
    Case test = sampleCase("scf.forall (%i) in (9)");
    passes.insert(passes.end(), {{"mr-simplify"},
                                 {"mr-normalize"},
                                 {"mr-schedule", "target=x86-64-v3"}});
    test.passes = std::move(passes);
    Verdict verdict = Checker({}).check(test);
    return verdict.failure ? verdict.failure->kind
                           : verdict.whyDiscarded.value_or("none");
  };
  EXPECT_EQ(kindAfter({{"mr-insert-checks"}}), "none");
  EXPECT_EQ(kindAfter({}), "a mistake is not caught");
  fault = [](Operation *op) {
    if (isa<scf::ForallOp>(op))
      op->erase();
  };
  EXPECT_EQ(kindAfter({{"plant"}}), "a mistake passes");
}

TEST(Checker, SeesAChangeOutsideTheArguments) {
  Case test = sampleCase();
  std::get<Window>(test.inputs[0]) = {0, 0, {4}, {2}};
  for (size_t byte : {0, 1, 6, 7, 8}) {
    std::vector<std::byte> memory = test.memory;
    memory[byte] = {};
    EXPECT_EQ(hasChangedOutsideArguments(test, memory), byte % 2 == 1) << byte;
  }
}

TEST(Generator, WritesWellDefinedPrograms) {
  Checker checker({});
  int discarded = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Verdict verdict = checker.check(generateProgram(random, ExactFloats::All));
    ASSERT_FALSE(verdict.failure) << "seed " << seed;
    if (verdict.whyDiscarded) {
      EXPECT_EQ(*verdict.whyDiscarded, "a parallel loop has a race") << seed;
      ++discarded;
    }
  }
  EXPECT_LT(discarded, 25);
}

TEST(Shrinker, KeepsTheFailureAndDropsTheRest) {
  fault = [](Operation *op) {
    if (auto sum = dyn_cast<arith::AddIOp>(op))
      addOneInstead(sum);
  };
  Checker checker({});
  Case test = sampleCase();
  Failure failure = checker.check(test).failure.value();
  shrink(test, failure, checker, 100);
  EXPECT_EQ(checker.check(test).failure.value().kind, "wrong result");
  EXPECT_THAT(test.program, testing::Not(testing::HasSubstr("scf.for")));
  EXPECT_EQ(test.inputs.size(), 1U);
}

TEST(Generator, WritesValidProgramsOfEveryKind) {
  Checker checker({});
  std::set<std::string> seen;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    OwningOpRef<ModuleOp> module =
        checker.parse(generateNest(random, ExactFloats::All).program);
    ASSERT_TRUE(module) << "seed " << seed;
    module->walk([&](Operation *op) {
      seen.insert(text(op->getName()));
      if (auto load = dyn_cast<memref::LoadOp>(op))
        seen.insert(text(load.getType()));
    });
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({"i1",
                                           "i8",
                                           "i16",
                                           "i32",
                                           "i64",
                                           "index",
                                           "f16",
                                           "bf16",
                                           "f32",
                                           "f64",
                                           "affine.for",
                                           "affine.if",
                                           "affine.parallel",
                                           "scf.for",
                                           "scf.forall",
                                           "scf.if",
                                           "scf.parallel",
                                           "scf.reduce.return",
                                           "scf.while",
                                           "func.call",
                                           "memref.alloca",
                                           "memref.atomic_rmw",
                                           "memref.subview",
                                           "memref.expand_shape",
                                           "memref.collapse_shape",
                                           "memref.transpose",
                                           "memref.reinterpret_cast",
                                           "arith.divsi",
                                           "arith.fptosi",
                                           "math.fma"}));
}

TEST(Generator, LeavesLanesToTheCompiler) {
  registerPasses();
  Checker checker({});
  Case test = sampleCase("scf.parallel (%i) = (%c1) to (%c5) step (%c1)");
  Random random(1);
  test.passes = {{"mr-vectorize-loops"}};
  leaveLanesToCompiler(test, random);
  ASSERT_THAT(test.program, testing::Not(testing::HasSubstr("mr.vectorize")));
  EXPECT_TRUE(test.requestsLanes());
  Verdict verdict = checker.check(test);
  EXPECT_FALSE(verdict.failure);
  EXPECT_GT(verdict.tally[kElementsInChosenLanes], 0);
}

} // namespace
} // namespace multiramp::fuzz
