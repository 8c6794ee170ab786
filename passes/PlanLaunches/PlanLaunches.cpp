#include "multiramp/Passes/PlanLaunches.h"

#include "lib/IR/Requests.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/CPUPlanner.h"
#include "passes/PlanLaunches/CallChecks.h"
#include "passes/PlanLaunches/GPUPlanner.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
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
    if (failed(verifyOptions()))
      return signalPassFailure();
    SymbolTable symbols(getOperation());
    for (auto function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (!function.isExternal() && failed(planFunction(function, symbols)))
        return signalPassFailure();
    cleanUp(getOperation());
  }

  LogicalResult verifyOptions() {
    constexpr int64_t maxGroupSize = 1024;
    if (llvm::isPowerOf2_64(groupSize) && llvm::isPowerOf2_64(warpSize) &&
        0 < warpSize && warpSize <= groupSize && groupSize <= maxGroupSize)
      return success();
    return emitError(getOperation().getLoc())
           << "warp-size and group-size must be powers of two, with "
              "warp-size <= group-size <= "
           << maxGroupSize;
  }

  LogicalResult planFunction(func::FuncOp function, SymbolTable &symbols) {
    if (failed(verifySimplified(function, gpu)))
      return failure();
    if (function.isPublic())
      addCallChecks(function);
    if (!gpu)
      return planForCPU(function, symbols);
    return planForGPU(function, symbols, {gpu, groupSize, warpSize, shuffles});
  }
};
} // namespace
