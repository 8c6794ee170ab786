#include "test/Unit/CPU/Fixture.h"

using namespace multiramp;
using namespace multiramp::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

using JITTest = OnCPU;

std::string addConstant(int value) {
  return fill(R"(func.func @add(%x: i32) -> i32 {
    %k = arith.constant $K : i32
    %sum = arith.addi %x, %k : i32
    return %sum : i32
  })",
              {{"$K", std::to_string(value)}});
}

int32_t callWith(Queue &queue, const Kernel &kernel, int32_t argument) {
  int32_t result = 0;
  EXPECT_EQ(errorOf(queue.call(kernel, {argument}, {&result})), "");
  return result;
}

TEST_F(JITTest, ErrorHasItsLocationAndLeavesTheJITUsable) {
  Result<Kernel> kernel = jit.compile(
      {"func.func @f() {\n  %0 = arith.constant 1 : i7\n  return\n}", "mine"},
      device);
  ASSERT_FALSE(kernel);
  EXPECT_EQ(kernel.error().location, (SourceLocation{"mine", 2, 8}));
  EXPECT_THAT(kernel.error().message, HasSubstr("'arith.constant'"));
  EXPECT_EQ(callWith(queue, compile(addConstant(2)), 3), 5);
}

TEST_F(JITTest, KernelOutlivesTheJIT) {
  Result<Kernel> kernel = JIT().compile({addConstant(7)}, device);
  ASSERT_EQ(errorOf(kernel), "");
  EXPECT_EQ(callWith(queue, *kernel, 1), 8);
}

TEST_F(JITTest, BackendOptionsReachTheBackEnd) {
  EXPECT_THAT(errorOf(jit.compile({addConstant(1)}, device,
                                  {.backend = {{"colour", "red"}}})),
              HasSubstr("colour"));
}

TEST_F(JITTest, SavedArtifactRuns) {
  Result<std::string> bytes =
      jit.emit({addConstant(4)}, "host", OutputForm::Artifact);
  ASSERT_EQ(errorOf(bytes), "");
  Result<Kernel> kernel = jit.load(*Artifact::deserialize(*bytes), device);
  ASSERT_EQ(errorOf(kernel), "");
  EXPECT_EQ(callWith(queue, *kernel, 1), 5);
}

TEST_F(JITTest, ArtifactForAnotherProcessorIsRefusedByName) {
  // No processor has both architectures, or both of these sets of features.
  std::string errors;
  for (const char *target : {"neoverse-n1", "bdver4", "diamondrapids"})
    errors += errorOf(jit.load(*jit.compile({addConstant(1)}, target), device));
  EXPECT_THAT(errors, testing::ContainsRegex(
                          "is for (bdver4|diamondrapids), but this processor"));
  EXPECT_THAT(errors, HasSubstr("but this processor is"));
}

TEST_F(JITTest, SignatureFollowsViewsAndCalls) {
  Result<Artifact> artifact = jit.compile({R"(
    func.func private @put(%to: memref<?xf32>, %x: f32) {
      %c0 = arith.constant 0 : index
      memref.store %x, %to[%c0] : memref<?xf32>
      return
    }
    func.func @f(%in: memref<?x3xf32, strided<[?, 2]>> {llvm.noalias},
                 %a: memref<4xf32>, %b: memref<4xf32>, %unused: memref<i1>,
                 %pick: i1) {
      %c0 = arith.constant 0 : index
      %x = memref.load %in[%c0, %c0] : memref<?x3xf32, strided<[?, 2]>>
      %either = scf.if %pick -> memref<4xf32> {
        scf.yield %a : memref<4xf32>
      } else {
        scf.yield %b : memref<4xf32>
      }
      %any = memref.cast %either : memref<4xf32> to memref<?xf32>
      func.call @put(%any, %x) : (memref<?xf32>, f32) -> ()
      return
    })"},
                                          "host");
  ASSERT_EQ(errorOf(artifact), "");
  using enum ElementType;
  EXPECT_THAT(artifact->signature.parameters,
              ElementsAre(Parameter{"in",
                                    F32,
                                    true,
                                    {kDynamic, 3},
                                    {kDynamic, 2},
                                    Access::Read,
                                    true},
                          Parameter{"a", F32, true, {4}, {}, Access::Write},
                          Parameter{"b", F32, true, {4}, {}, Access::Write},
                          Parameter{"unused", I1, true, {}, {}, Access::None},
                          Parameter::scalar("pick", I1)));
}

TEST_F(JITTest, StrictRefusesASerializedRequest) {
  Source source = {R"(func.func @sum(%x: memref<64xf32>, %s: f32) -> f32 {
    %total = affine.for %i = 0 to 64 iter_args(%sum = %s) -> f32 {
      %0 = affine.load %x[%i] : memref<64xf32>
      %1 = arith.subf %0, %sum : f32
      affine.yield %1 : f32
    } {mr.vectorize = 8}
    return %total : f32
  })"};
  Result<Artifact> artifact = jit.compile(source, "host");
  ASSERT_EQ(errorOf(artifact), "");
  ASSERT_FALSE(artifact->remarks.empty());
  EXPECT_EQ(artifact->remarks.back().kind, RemarkKind::Serialized);

  Result<Artifact> strict = jit.compile(source, "host", {.strict = true});
  ASSERT_FALSE(strict);
  EXPECT_EQ(strict.error().location.line, 2U);
  EXPECT_THAT(strict.error().message,
              HasSubstr(artifact->remarks.back().message));
}

} // namespace
