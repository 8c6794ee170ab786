// Runs random n-D programs in the interpreter, before and after flattening.

#include "multiramp/Passes/FlattenRamps.h"
#include "lib/Interpreter/Interpreter.h"
#include "multiramp/IR/Dialect.h"
#include "multiramp/IR/Ops.h"
#include "multiramp/Passes/Simplify.h"
#include "test/Unit/FlattenRamps/RandomProgram.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace multiramp;
using namespace multiramp::test;

using Memory = std::vector<std::vector<uint8_t>>;

static std::optional<Memory> interpret(ModuleOp module, RandomProgram program) {
  Memory memory;
  SmallVector<interp::Argument> arguments;
  for (auto &argument : program.arguments) {
    if (auto *buffer = std::get_if<RandomBuffer>(&argument))
      arguments.push_back(interp::HostArray{
          memory.emplace_back(std::move(buffer->bytes)).data(),
          llvm::to_vector(buffer->sizes), llvm::to_vector(buffer->strides)});
    else
      arguments.push_back(
          interp::Scalar{static_cast<uint64_t>(std::get<int64_t>(argument))});
  }
  if (failed(interp::run(module.lookupSymbol<func::FuncOp>("f"), arguments)))
    return std::nullopt;
  return memory;
}

/// Whether `op` is upstream's, or a kept dot, on four registers at most.
static bool isFlat(Operation *op, const FlattenRampsPassOptions &options) {
  if (isa<MRDialect>(op->getDialect()))
    return isa<DotOp>(op) && !options.dots.empty();
  return llvm::all_of(op->getResultTypes(), [&](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    if (!vector)
      return true;
    int64_t lanes = vector.getNumElements();
    int64_t bits = vector.getElementType().isIndex()
                       ? 64
                       : vector.getElementTypeBitWidth();
    return vector.getRank() == 1 && lanes * bits <= 4 * options.vectorBits &&
           (options.maxLanes == 0 || lanes <= options.maxLanes);
  });
}

static void checkProgram(MLIRContext &context, const RandomProgram &program,
                         const FlattenRampsPassOptions &options,
                         bool simplifies) {
  auto module = parseSourceString<ModuleOp>(program.text, &context);
  ASSERT_TRUE(module);
  std::optional<Memory> expected = interpret(*module, program);
  ASSERT_TRUE(expected);
  PassManager passes(&context);
  if (simplifies)
    passes.addPass(createSimplifyPass());
  passes.addPass(createFlattenRampsPass(options));
  ASSERT_TRUE(succeeded(passes.run(*module)));
  module->walk([&](Operation *op) {
    EXPECT_TRUE(isFlat(op, options)) << op->getName().getStringRef().str();
  });
  EXPECT_TRUE(interpret(*module, program) == expected);
}

/// `MULTIRAMP_FLATTEN_PROGRAMS` sets the number of programs for a longer run.
static void checkPrograms(uint64_t firstSeed,
                          const FlattenRampsPassOptions &options,
                          bool simplifies = false) {
  const char *wanted = std::getenv("MULTIRAMP_FLATTEN_PROGRAMS");
  uint64_t count = wanted ? std::stoull(wanted) : 40;
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([](Diagnostic &diagnostic) {
    std::string place;
    llvm::raw_string_ostream(place) << diagnostic.getLocation();
    ADD_FAILURE() << place << ": " << diagnostic.str();
  });
  for (uint64_t seed = firstSeed; seed < firstSeed + count; ++seed) {
    RandomProgram program = generateProgram(seed);
    checkProgram(context, program, options, simplifies);
    ASSERT_FALSE(testing::Test::HasFailure()) << "seed " << seed << ":\n"
                                              << program.text;
  }
}

TEST(FlattenRamps, KeepsResultsWithDefaultOptions) { checkPrograms(0, {}); }

TEST(FlattenRamps, KeepsResultsWith128BitsAndDots) {
  checkPrograms(1'000'000, {.vectorBits = 128,
                            .dots = {"s8s8x4", "u8u8x4", "s16s16x2"},
                            .maskedStores = false,
                            .gathers = false});
}

TEST(FlattenRamps, KeepsResultsWith512Bits) {
  checkPrograms(2'000'000, {.vectorBits = 512, .dots = {"u8s8x4"}});
}

TEST(FlattenRamps, KeepsResultsWithFourLanes) {
  checkPrograms(3'000'000,
                {.vectorBits = 128, .maxLanes = 4, .maskedStores = false});
}

// With such small registers, most statements are large enough to be rolled.
TEST(FlattenRamps, KeepsResultsWithTwoLanes) {
  checkPrograms(4'000'000, {.vectorBits = 64, .maxLanes = 2});
}

TEST(FlattenRamps, KeepsResultsAfterSimplify) {
  checkPrograms(5'000'000, {}, /*simplifies=*/true);
}
