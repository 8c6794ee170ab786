#include "multiramp/Passes/Pipeline.h"

#include "multiramp/Passes/ExpandMath.h"
#include "multiramp/Passes/FlattenRamps.h"
#include "multiramp/Passes/InsertChecks.h"
#include "multiramp/Passes/PlanLaunches.h"
#include "multiramp/Passes/RequestLanes.h"
#include "multiramp/Passes/Simplify.h"
#include "multiramp/Passes/VectorizeLoops.h"

#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace multiramp;

void multiramp::addVectorPasses(OpPassManager &passes,
                                const VectorOptions &options) {
  passes.addPass(
      createVectorizeLoopsPass({.vectorBits = options.vectorBits,
                                .vectorRegisters = options.vectorRegisters,
                                .interleave = options.interleave,
                                .explainAccesses = options.explainAccesses}));
  passes.addPass(createSimplifyPass());
  passes.addPass(createFlattenRampsPass({.vectorBits = options.vectorBits,
                                         .maxLanes = options.maxLanes,
                                         .dots = options.dots,
                                         .maskedStores = options.maskedStores,
                                         .gathers = options.gathers}));
}

namespace {
struct PipelineFlags : PassPipelineOptions<PipelineFlags> {
  Option<int64_t> vectorBits{*this, "vector-bits",
                             llvm::cl::desc("The width of a vector register"),
                             llvm::cl::init(VectorOptions().vectorBits)};
  Option<int64_t> vectorRegisters{
      *this, "vector-registers",
      llvm::cl::desc("The number of vector registers; 0 for no limit")};
  Option<int64_t> maxLanes{
      *this, "max-lanes",
      llvm::cl::desc("The most lanes in a 1-D vector; 0 for no cap")};
  Option<bool> requestLanes{
      *this, "request-lanes",
      llvm::cl::desc("Give requests to the loop nests that have none")};
};
} // namespace

void multiramp::registerPasses() {
  registerPass([] { return createExpandMathPass(); });
  registerPass([] { return createRequestLanesPass(); });
  registerPass([] { return createInsertChecksPass(); });
  registerPass([] { return createSimplifyPass(); });
  registerPass([] { return createPlanLaunchesPass(); });
  registerPass([] { return createVectorizeLoopsPass(); });
  registerPass([] { return createFlattenRampsPass(); });
  PassPipelineRegistration<PipelineFlags>(
      "mr-pipeline", "From scalar loops with requests to 1-D vectors",
      [](OpPassManager &passes, const PipelineFlags &flags) {
        passes.addPass(createSimplifyPass());
        if (flags.requestLanes)
          passes.addPass(
              createRequestLanesPass({.vectorBits = flags.vectorBits}));
        addVectorPasses(passes, {.vectorBits = flags.vectorBits,
                                 .vectorRegisters = flags.vectorRegisters,
                                 .maxLanes = flags.maxLanes,
                                 .explainAccesses = false});
      });
}
