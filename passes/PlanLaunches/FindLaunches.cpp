#include "passes/PlanLaunches/FindLaunches.h"

#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "passes/PlanLaunches/Density.h"
#include "passes/PlanLaunches/Launch.h"
#include "passes/PlanLaunches/Parallelize.h"
#include "passes/PlanLaunches/Placement.h"
#include "passes/PlanLaunches/Scratch.h"
#include "passes/PlanLaunches/SerialLoops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

static void expandCopy(memref::CopyOp copy) {
  if (!llvm::all_of(copy->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return;
  ImplicitLocOpBuilder b(copy.getLoc(), copy);
  auto copyElement = [&](OpBuilder &at, Location loc, ValueRange point) {
    Value element = memref::LoadOp::create(at, loc, copy.getSource(), point);
    memref::StoreOp::create(at, loc, element, copy.getTarget(), point);
  };
  ValueList sizes;
  for (int64_t k = 0; k < copy.getSource().getType().getRank(); ++k)
    sizes.push_back(b.createOrFold<memref::DimOp>(copy.getSource(), k));
  if (sizes.empty()) {
    copyElement(b, b.getLoc(), {});
  } else {
    ValueList zeros(sizes.size(), Index(0).getValue(b));
    ValueList ones(sizes.size(), Index(1).getValue(b));
    scf::ParallelOp::create(b, zeros, sizes, ones, copyElement);
  }
  copy.erase();
}

/// A scope only frees early, and would hide the launches in it.
static void inlineScope(memref::AllocaScopeOp scope) {
  Block &body = scope.getBodyRegion().front();
  Operation *exit = body.getTerminator();
  IRRewriter rewriter(scope);
  rewriter.inlineBlockBefore(&body, scope);
  rewriter.replaceOp(scope, exit->getOperands());
  rewriter.eraseOp(exit);
}

/// Whether the nest at `loop` has too few points to pay for a dispatch.
static bool isShort(scf::ForOp loop) {
  constexpr uint64_t leastPoints = 256;
  uint64_t points = 1;
  loop->walk([&](LoopLikeOpInterface nested) {
    std::optional<APInt> turns = nested.getStaticTripCount();
    points = std::min(
        leastPoints,
        points * (turns ? turns->getLimitedValue(leastPoints) : leastPoints));
  });
  return points < leastPoints;
}

/// Inside a serial loop, a launch costs a dispatch on every turn, and so does
/// each stretch of accesses beside it.
static bool paysAsLaunch(scf::ForOp loop) {
  if (!loop->getParentOfType<LoopLikeOpInterface>())
    return true;
  bool isAmidAccesses = llvm::any_of(*loop->getBlock(), [](Operation &op) {
    return asScalarAccess(&op).has_value();
  });
  return !isShort(loop) && (hasRequest(loop) || !isAmidAccesses);
}

static bool fitsInKernel(Operation *loop) {
  return allocatesUniformly(loop) && !containsOp<gpu::LaunchFuncOp>(loop);
}

static LogicalResult findLaunchesIn(Operation *op);

static LogicalResult findLaunchesAt(scf::ParallelOp loop) {
  hoistInvariants(loop);
  if (llvm::any_of(loop.getResultTypes(), llvm::IsaPred<VectorType>))
    return loop.emitOpError("reduces vectors, which a launch on a GPU cannot");
  if (fitsInKernel(loop))
    return verifyCombiners(absorbInnerLoops(loop));
  constexpr StringLiteral why =
      "the loop runs on the host, since it launches kernels or allocates "
      "buffers of varying sizes";
  emitTaggedRemark(loop.getLoc(), RemarkTag::Launch) << why;
  declineRequest(loop, RemarkTag::UnsupportedOp, why);
  return findLaunchesIn(convertToSerialLoops(loop));
}

static LogicalResult findLaunchesAt(scf::ForOp loop) {
  hoistInvariants(loop);
  bool isCandidate = (hasRequest(loop) || !containsLaunch(loop)) &&
                     (hasRequest(loop) || !isMemoryEffectFree(loop)) &&
                     paysAsLaunch(loop) && fitsInKernel(loop);
  // A serial copy has to be fit for one work-item.
  bool paysToRewrite =
      !isShort(loop) && !containsLaunch(loop) && allocatesOnlyPrivately(loop);
  Effort effort = paysToRewrite ? Effort::Rewrite : Effort::Prove;
  if (scf::ParallelOp parallel =
          isCandidate ? parallelize(loop, effort) : nullptr)
    return findLaunchesAt(parallel);
  return findLaunchesIn(loop);
}

static LogicalResult findLaunchesIn(Operation *op) {
  SmallVector<Operation *> nested;
  for (Region &region : op->getRegions())
    llvm::append_range(nested, llvm::make_pointer_range(region.getOps()));
  // Hoisting only moves ops that hold no loop.
  llvm::erase_if(nested, [](Operation *n) { return n->getNumRegions() == 0; });
  for (Operation *inner : nested) {
    LogicalResult result =
        llvm::TypeSwitch<Operation *, LogicalResult>(inner)
            .Case<scf::ForOp, scf::ParallelOp>(
                [](auto loop) { return findLaunchesAt(loop); })
            .Default(findLaunchesIn);
    if (failed(result))
      return failure();
  }
  return success();
}

LogicalResult plan::findLaunches(func::FuncOp function) {
  function.walk(expandCopy);
  function.walk(inlineScope);
  // Only the host can name a global; kernels get it as a buffer.
  function.walk([&](memref::GetGlobalOp global) {
    global->moveBefore(&function.front(), function.front().begin());
  });
  return findLaunchesIn(function);
}
