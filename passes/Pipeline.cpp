#include "multiramp/Passes/Pipeline.h"

#include "lib/Machine/Target.h"
#include "lib/Transforms/FloatFlags.h"
#include "multiramp/Passes/ExpandMath.h"
#include "multiramp/Passes/FindRaces.h"
#include "multiramp/Passes/FlattenRamps.h"
#include "multiramp/Passes/Import.h"
#include "multiramp/Passes/InsertChecks.h"
#include "multiramp/Passes/Normalize.h"
#include "multiramp/Passes/PlanLaunches.h"
#include "multiramp/Passes/ProveParallel.h"
#include "multiramp/Passes/RequestLanes.h"
#include "multiramp/Passes/Schedule.h"
#include "multiramp/Passes/Simplify.h"
#include "multiramp/Passes/TransformLoops.h"
#include "multiramp/Passes/VectorizeLoops.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace multiramp;

namespace {
struct CallbackPass : PassWrapper<CallbackPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CallbackPass)

  explicit CallbackPass(std::function<LogicalResult(ModuleOp)> callback)
      : callback(std::move(callback)) {}

  void runOnOperation() override {
    if (failed(callback(getOperation())))
      signalPassFailure();
  }

  std::function<LogicalResult(ModuleOp)> callback;
};
} // namespace

static void addScheduler(OpPassManager &passes, const Machine &machine,
                         const PipelineOptions &options) {
  using enum ScheduleStep;
  bool asWritten = options.asWritten || options.checked;
  auto addStep = [&](SchedulePassOptions step) {
    step.target = options.target;
    passes.addPass(createSchedulePass(machine, step));
    passes.addPass(
        createTransformLoopsPass({.onlyOverlap = step.step == Overlap}));
  };
  if (!asWritten)
    addStep({.step = Overlap});
  if (!options.unchecked)
    passes.addPass(createProveParallelPass());
  if (!asWritten)
    for (ScheduleStep step : {Distribution, Order, Fills, Inlining, Merging,
                              Tiles, Borders, Channels})
      addStep({.step = step});
  if (!options.unchecked)
    addStep({.step = Copies});
  if (!asWritten)
    addStep({.step = Blocks});
  addStep({.asWritten = asWritten,
           .requestLanes = options.requestLanes && !options.checked,
           .explain = !asWritten && !machine.isGPU});
  if (!asWritten && machine.isGPU)
    passes.addPass(createSchedulePass(
        machine, {.target = options.target, .step = Groups, .explain = true}));
}

Result<void> multiramp::buildPipeline(OpPassManager &passes,
                                      const PipelineOptions &options) {
  const std::string &target = options.target;
  bool hasTarget = !target.empty();
  Machine machine;
  if (hasTarget) {
    Result<Target> found = lookupTarget(target);
    if (!found)
      return found.error();
    machine = found->machine;
  }
  if (options.noMatrixUnits)
    machine.matrixUnits.clear();
  if (options.checked && options.unchecked)
    return Error{"a program cannot be both checked and unchecked"};
  if (options.floatMode > FloatMode::Fast)
    return Error{"unknown float mode"};

  if (hasTarget || options.checked)
    passes.addPass(createImportPass(
        {.core = options.isCore,
         .asWritten = options.asWritten || options.checked,
         .reassociate = options.floatMode >= FloatMode::Reassociate}));
  if (FloatMode mode = options.floatMode; mode != FloatMode::Exact)
    passes.addPass(std::make_unique<CallbackPass>([mode](ModuleOp module) {
      addFloatFlags(module, mode);
      return success();
    }));
  if (options.checked)
    passes.addPass(createFindRacesPass());

  // The checks come before normalization, which folds the user's views away.
  if (hasTarget || options.checked)
    passes.addPass(createInsertChecksPass(
        {.checked = options.checked, .unchecked = options.unchecked}));
  passes.addPass(createSimplifyPass());
  if (hasTarget) {
    passes.addPass(createNormalizePass({.expandCopies = machine.isGPU}));
    addScheduler(passes, machine, options);
    passes.addPass(
        createPlanLaunchesPass({.scheduled = true, .target = target}));
  } else if (options.requestLanes) {
    passes.addPass(createRequestLanesPass({.vectorBits = options.vectorBits}));
  }
  if (options.afterPlanning)
    passes.addPass(std::make_unique<CallbackPass>(options.afterPlanning));

  // The host code of a GPU program stays scalar.
  OpPassManager &kernels =
      machine.isGPU ? passes.nest<gpu::GPUModuleOp>() : passes;
  kernels.addPass(
      createVectorizeLoopsPass({.vectorBits = options.vectorBits,
                                .vectorRegisters = options.vectorRegisters,
                                .explainAccesses = hasTarget,
                                .scheduled = hasTarget,
                                .target = target}));
  kernels.addPass(createSimplifyPass());
  kernels.addPass(createFlattenRampsPass({.vectorBits = options.vectorBits,
                                          .maxLanes = options.maxLanes,
                                          .target = target}));
  if (hasTarget)
    kernels.addPass(
        createExpandMathPass({.hasFma = machine.hasFma,
                              .hasRounding = machine.hasRounding,
                              .hasHalfFma = machine.isGPU && machine.hasFma}));
  return {};
}

namespace {
struct PipelineFlags : PassPipelineOptions<PipelineFlags> {
  Option<int64_t> vectorBits{*this, "vector-bits",
                             llvm::cl::desc("The width of a vector register"),
                             llvm::cl::init(PipelineOptions().vectorBits)};
  Option<int64_t> vectorRegisters{
      *this, "vector-registers",
      llvm::cl::desc("The number of vector registers; 0 for no limit")};
  Option<int64_t> maxLanes{
      *this, "max-lanes",
      llvm::cl::desc("The most lanes in a 1-D vector; 0 for no cap")};
  Option<bool> requestLanes{
      *this, "request-lanes",
      llvm::cl::desc("Give requests to the loop nests that have none")};
  Option<bool> checked{*this, "runtime-checks",
                       llvm::cl::desc("Compile in checked mode")};
  Option<bool> asWritten{*this, "as-written",
                         llvm::cl::desc("Keep the loops as they are written")};
  Option<bool> unchecked{
      *this, "unchecked",
      llvm::cl::desc("Keep only the checks at the start of a call")};
  Option<FloatMode> floatMode{
      *this, "float-mode", llvm::cl::desc("The flags to add to every float op"),
      llvm::cl::init(FloatMode::Exact),
      llvm::cl::values(
          clEnumValN(FloatMode::Exact, "exact", "None"),
          clEnumValN(FloatMode::Contract, "contract", "contract"),
          clEnumValN(FloatMode::Reassociate, "reassociate", "reassoc"),
          clEnumValN(FloatMode::Fast, "fast", "Both"))};
  Option<bool> noMatrixUnits{
      *this, "no-matrix-units",
      llvm::cl::desc("Keep products off a GPU's matrix units")};
  Option<std::string> target{
      *this, "target", llvm::cl::desc("Run what the JIT runs for this target")};
};
} // namespace

static LogicalResult
buildFromFlags(OpPassManager &passes, StringRef text,
               function_ref<LogicalResult(const Twine &)> reportError) {
  PipelineFlags flags;
  if (failed(flags.parseFromString(text)))
    return failure();
  Result<void> built =
      buildPipeline(passes, {.target = flags.target,
                             .checked = flags.checked,
                             .requestLanes = flags.requestLanes,
                             .asWritten = flags.asWritten,
                             .unchecked = flags.unchecked,
                             .floatMode = flags.floatMode,
                             .noMatrixUnits = flags.noMatrixUnits,
                             .vectorBits = flags.vectorBits,
                             .vectorRegisters = flags.vectorRegisters,
                             .maxLanes = flags.maxLanes});
  return built ? success() : reportError(built.error().message);
}

void multiramp::registerPasses() {
  registerPass([] { return createExpandMathPass(); });
  registerPass([] { return createRequestLanesPass(); });
  registerPass([] { return createFindRacesPass(); });
  registerPass([] { return createImportPass(); });
  registerPass([] { return createInsertChecksPass(); });
  registerPass([] { return createSimplifyPass(); });
  registerPass([] { return createNormalizePass(); });
  registerPass([] { return createProveParallelPass(); });
  registerPass([] { return createSchedulePass(); });
  registerPass([] { return createTransformLoopsPass(); });
  registerPass([] { return createPlanLaunchesPass(); });
  registerPass([] { return createVectorizeLoopsPass(); });
  registerPass([] { return createFlattenRampsPass(); });
  registerPassPipeline(
      "mr-pipeline", "From scalar loops to 1-D vectors", buildFromFlags,
      [](function_ref<void(const mlir::detail::PassOptions &)> visit) {
        visit(PipelineFlags());
      });
}
