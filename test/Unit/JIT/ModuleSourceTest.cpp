#include "multiramp/IR/ModuleSource.h"

#include "test/Unit/JIT/Fixture.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::test;
using testing::HasSubstr;

namespace {

/// An embedder's context, which knows nothing of the `mr` dialect.
class ModuleSourceTest : public testing::Test {
protected:
  ModuleSourceTest() {
    context.loadDialect<arith::ArithDialect, func::FuncDialect,
                        memref::MemRefDialect, scf::SCFDialect>();
    context.allowUnregisteredDialects();
  }

  OwningOpRef<ModuleOp> parse(StringRef text) {
    return parseSourceString<ModuleOp>(
        text, ParserConfig(&context, /*verifyAfterParse=*/false));
  }

  static std::string print(ModuleOp module) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    module.print(stream, OpPrintingFlags().enableDebugInfo());
    return text;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  JIT jit{{.maxDiskCacheBytes = 0}};
  Device device = *Device::open("cpu");
};

constexpr StringLiteral fill = R"(
func.func @fill(%x: memref<20xi32> {llvm.noalias, dsl.unit = #dsl.metres} loc("x"),
                %k: i32 loc("k")) attributes {dsl.origin = [#dsl.node<3>]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 20 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %k, %x[%i] : memref<20xi32>
  } {mr.vectorize = 4} loc(fused<#dsl.node<4>>["model.dsl":7:3])
  return
})";

TEST_F(ModuleSourceTest, RunsWithItsLocationsAndLeavesTheModuleAlone) {
  OwningOpRef<ModuleOp> module = parse(fill);
  ASSERT_TRUE(module);
  std::string before = print(*module);
  Source source = toSource(*module);
  EXPECT_EQ(print(*module), before);
  module = nullptr;

  Result<Kernel> kernel =
      jit.compile(source, device, {.strict = true, .constants = {{"k", 9}}});
  ASSERT_EQ(errorOf(kernel), "");
  std::vector<int32_t> x(20);
  ASSERT_EQ(errorOf(device.createQueue()->call(*kernel, {x})), "");
  EXPECT_THAT(x, testing::Each(9));
  EXPECT_TRUE(kernel->getSignature().parameters[0].noalias);
  EXPECT_THAT(kernel->getArtifact().remarks,
              testing::Contains(testing::FieldsAre(
                  RemarkKind::Vectorized, SourceLocation{"model.dsl", 7, 3},
                  testing::_)));
}

TEST_F(ModuleSourceTest, EqualModulesShareACacheEntry) {
  for (int round = 0; round < 2; ++round)
    EXPECT_EQ(errorOf(jit.compile(toSource(*parse(fill)), device)), "");
  EXPECT_EQ(jit.getCacheStatistics().memoryHits, 1U);
}

TEST_F(ModuleSourceTest, ErrorsHaveTheEmbeddersLocations) {
  const std::pair<std::string, const char *> faults[] = {
      {R"("dsl.print"() : () -> ())", "'dsl.print' op is not supported"},
      {R"(%0 = memref.alloca() : memref<i7>)", "i7"},
      {R"(%0 = scf.execute_region -> !dsl.thing {
            %1 = builtin.unrealized_conversion_cast to !dsl.thing
            scf.yield %1 : !dsl.thing
          })",
       "!dsl.thing"},
      {R"(%0 = "arith.addi"(%x) : (i32) -> i32)", "expected 2 operands"}};
  for (const auto &[op, message] : faults) {
    Result<Kernel> kernel =
        jit.compile(toSource(*parse("func.func @f(%x: i32) {\n" + op +
                                    " loc(\"model.dsl\":5:2)\nreturn\n}")),
                    device);
    ASSERT_THAT(errorOf(kernel), HasSubstr(message));
    EXPECT_EQ(kernel.error().location, (SourceLocation{"model.dsl", 5, 2}));
  }
  EXPECT_EQ(errorOf(jit.compile(toSource(nullptr), device)),
            "the module is null");
}

} // namespace
