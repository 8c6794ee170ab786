// Outlines each launch, and leaves host code that starts it. For a CPU,
//
//   func @f(%a, %n)                     func @f_launch(%a, %n, %first, %end)
//     for i in 0..n {launch}     ->       for task in first..end
//       a[i] = 0                            for i in the task's share of 0..n
//                                             a[i] = 0
//                                       func @f(%a, %n)
//                                         mr.launch @f_launch(%a, %n)
//
// For a GPU the body becomes a gpu.func, which walks its work-item's points.

#include "multiramp/Passes/PlanLaunches.h"

#include "lib/IR/Requests.h"
#include "lib/Machine/PassTarget.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/Passes/InsertChecks.h"
#include "multiramp/Passes/Normalize.h"
#include "multiramp/Passes/Schedule.h"
#include "multiramp/Passes/TransformLoops.h"
#include "passes/PlanLaunches/CPU/CPUPlanner.h"
#include "passes/PlanLaunches/Common/MergeCopies.h"
#include "passes/PlanLaunches/GPU/GPUPlanner.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/CSE.h"

namespace multiramp {
#define GEN_PASS_DEF_PLANLAUNCHESPASS
#include "multiramp/Passes/PlanLaunches.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

static LogicalResult verifySimplified(func::FuncOp function, bool isForGPU) {
  auto visit = [&](Operation *op) -> WalkResult {
    if (isa_and_present<affine::AffineDialect>(op->getDialect()) ||
        isa<scf::ForallOp, memref::ReshapeOp>(op) ||
        (isForGPU && isa<func::CallOp>(op)))
      return op->emitOpError("must go through --mr-simplify before launches "
                             "are planned");
    if (llvm::any_of(op->getRegions(),
                     [](Region &r) { return r.getBlocks().size() > 1; }))
      return op->emitOpError("has several blocks; use scf for control flow");
    return WalkResult::advance();
  };
  return failure(function.walk<WalkOrder::PreOrder>(visit).wasInterrupted());
}

/// The planners leave repeated and dead arithmetic. Canonicalization would also
/// rewrite loops, and lose their requests.
static void cleanUp(ModuleOp module) {
  module.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op) && !hasRequest(op))
      op->erase();
  });
  IRRewriter rewriter(module.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, module);
}

namespace {
struct PlanLaunches : multiramp::impl::PlanLaunchesPassBase<PlanLaunches> {
  using PlanLaunchesPassBase::PlanLaunchesPassBase;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    DenseSet<Operation *> written;
    module.walk(
        [&](FunctionOpInterface function) { written.insert(function); });
    FailureOr<Machine> machine = chooseMachine();
    if (failed(machine) || failed(run(module, *machine)))
      return signalPassFailure();
    cleanUp(module);
    mergeCopies(module, written);
  }

  FailureOr<Machine> chooseMachine() {
    constexpr int64_t maxGroupSize = 1024;
    Location loc = getOperation().getLoc();
    if (!target.empty())
      return lookupMachine(target, loc);
    if (!llvm::isPowerOf2_64(groupSize) || !llvm::isPowerOf2_64(warpSize) ||
        warpSize <= 0 || warpSize > groupSize || groupSize > maxGroupSize)
      return emitError(loc)
             << "warp-size and group-size must be powers of two, with "
                "warp-size <= group-size <= "
             << maxGroupSize;
    if (!gpu)
      return Machine();
    // Vulkan assumes the least of a GPU.
    Machine machine = lookupTarget("vulkan")->machine;
    machine.groupSize = groupSize;
    machine.subgroupSize = warpSize;
    machine.hasShuffles = shuffles;
    return machine;
  }

  LogicalResult scheduleLaunches(ModuleOp module, const Machine &machine) {
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(
        createInsertChecksPass({.unchecked = true, .clears = false}));
    passes.addPass(createNormalizePass({.expandCopies = machine.isGPU}));
    passes.addPass(createSchedulePass(
        machine, {.step = ScheduleStep::Launches, .asWritten = true}));
    passes.addPass(createTransformLoopsPass());
    return runPipeline(passes, module);
  }

  LogicalResult run(ModuleOp module, const Machine &machine) {
    for (auto function : module.getOps<func::FuncOp>())
      if (failed(verifySimplified(function, machine.isGPU)))
        return failure();
    if (!scheduled && failed(scheduleLaunches(module, machine)))
      return failure();
    SymbolTable symbols(module);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
      if (function.isExternal())
        continue;
      if (!machine.isGPU)
        planForCPU(function, symbols, machine);
      else if (failed(planForGPU(function, symbols, machine)))
        return failure();
    }
    return success();
  }
};
} // namespace
