// Applies the lanes of a schedule. With {lanes = 8} on the loop,
//
//   for i in 0..n               for t in 0..n/8
//     s += x[i]          ->       partial += mr.load x[ramp(8t, 1)]
//                               for i in 8(n/8)..n step 8
//                                 partial += mr.load x[ramp(i, 1)],
//                                     where i + lane < n
//                               s += mr.reduce partial
//
// The folders are the phases. Prepare rewrites the scalar nest, Prove makes a
// plan of what is safe, Emit builds the vector code, and Finish moves loads,
// stores and reductions out of the new loops.

#include "multiramp/Passes/VectorizeLoops.h"

#include "lib/IR/CheckMessages.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/Machine/PassTarget.h"
#include "lib/Transforms/Loops.h"
#include "lib/Transforms/Normalize/Normalize.h"
#include "lib/Transforms/Rules/Rules.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Ops.h"
#include "multiramp/Passes/Schedule.h"
#include "passes/VectorizeLoops/Emit/TileEmitter.h"
#include "passes/VectorizeLoops/Finish/CarryTiles.h"
#include "passes/VectorizeLoops/Finish/DelayReductions.h"
#include "passes/VectorizeLoops/Prepare/CarriedValues.h"
#include "passes/VectorizeLoops/Prepare/Searches.h"
#include "passes/VectorizeLoops/Report.h"

#include "mlir/Pass/PassManager.h"

namespace multiramp {
#define GEN_PASS_DEF_VECTORIZELOOPSPASS
#include "multiramp/Passes/VectorizeLoops.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// Nothing after this pass reads what normalization and the scheduler wrote.
static void eraseMarks(Operation *root) {
  root->walk([](Operation *op) {
    if (isa<ContributionOp>(op)) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    } else if (op->getNumRegions() != 0) {
      op->removeDiscardableAttr(parallelAttrName);
      op->removeDiscardableAttr(scheduleAttrName);
    } else {
      op->removeDiscardableAttr(guardedAttrName);
    }
  });
}

static LogicalResult keepInRegisters(Operation *root, const Machine &machine) {
  // A dot product must be formed while its reduction still stands beside it.
  RewritePatternSet carrying(root->getContext());
  populateReductionRules(carrying);
  populateBranchRules(carrying);
  populateCarryRules(carrying);
  RewritePatternSet delaying(root->getContext());
  populateReductionRules(delaying);
  populateDelayRules(delaying, machine);
  return failure(failed(applyRules(root, std::move(carrying))) ||
                 failed(applyRules(root, std::move(delaying))));
}

namespace {
class VectorizeLoops
    : public multiramp::impl::VectorizeLoopsPassBase<VectorizeLoops> {
public:
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Machine> machine = chooseMachine();
    if (failed(machine) || failed(run(getOperation(), *machine)))
      signalPassFailure();
  }

private:
  FailureOr<Machine> chooseMachine() {
    Location loc = getOperation()->getLoc();
    if (!target.empty())
      return lookupMachine(target, loc);
    if (vectorBits < 8 || vectorBits > 65536 || vectorRegisters < 0)
      return emitError(loc) << "vector-bits must be from 8 to 65536, and "
                               "vector-registers must not be negative";
    return Machine{.vectorBits = vectorBits,
                   .vectorRegisters = vectorRegisters,
                   .interleaves = interleave};
  }

  /// The loops without a request stay as the user wrote them.
  LogicalResult scheduleRequests(Operation *root, const Machine &machine) {
    if (failed(normalizeStructure(root)))
      return failure();
    normalizeSearches(root, /*onlyRequested=*/true);
    for (Operation *loop : findOutermost(root, wantsLanes))
      if (failed(normalizeNest(loop)))
        return failure();
    OpPassManager passes(root->getName());
    passes.addPass(createSchedulePass(machine, {.step = ScheduleStep::Lanes}));
    return runPipeline(passes, root);
  }

  LogicalResult run(Operation *root, const Machine &machine) {
    if (!scheduled && failed(scheduleRequests(root, machine)))
      return failure();
    expandSearches(root, machine);

    // A request inside an op that a nest does not enter is left for later.
    bool hasVectorized = false;
    for (SmallVector<Operation *> loops;
         !(loops = findOutermost(root, wantsLanes)).empty();
         hasVectorized = true)
      for (Operation *loop : loops)
        if (failed(vectorizeNest(loop, machine)))
          return failure();
    eraseMarks(root);
    return hasVectorized ? keepInRegisters(root, machine) : success();
  }

  LogicalResult vectorizeNest(Operation *root, const Machine &machine) {
    if (!isa<scf::ForOp, scf::ParallelOp>(root))
      return root->emitOpError("must go through --mr-normalize first");
    // The loops of an outlined launch run over part of their range.
    scf::ExecuteRegionOp scope = wrapInScope(root);
    if (failed(normalizeControlFlow(scope)))
      return failure();
    hoistInvariants(scope);
    breakCarriedDependences(scope);

    // Planning rewrites the nest in ways that hold only under its run-time
    // test, so the fallback starts from a copy.
    OpBuilder builder(scope);
    auto original = cast<scf::ExecuteRegionOp>(builder.clone(*scope));
    builder.setInsertionPoint(original);

    Plan plan = planNest(scope, machine, /*allowsTests=*/true);
    if (wantsRemarks(scope))
      reportRequests(plan);
    scope->replaceAllUsesWith(plan.test.empty()
                                  ? emitAndExplain(plan, builder)
                                  : emitVersions(plan, original, builder));
    scope.erase();
    original.erase();
    return success();
  }

  ValueList emitAndExplain(Plan &plan, OpBuilder &builder) {
    TileEmitter emitter(plan, builder);
    ValueList results = emitter.emit();
    auto isReported = [](Operation *op) {
      return wantsLanes(op) && !Schedule::of(op).chosen && wantsRemarks(op);
    };
    if (explainAccesses && contains(plan.scope, isReported))
      for (auto [access, emitted] : emitter.getAccesses())
        reportAccess(access, emitted);
    return results;
  }

  /// The plan where its test holds, and otherwise what needs no test.
  ValueList emitVersions(Plan &plan, scf::ExecuteRegionOp original,
                         OpBuilder &builder) {
    ImplicitLocOpBuilder b(original.getLoc(), builder);
    Value holds = plan.test.materialize(b, b.getLoc(), plan.subscripts);
    auto emitFallback = [&] {
      Plan fallback = planNest(original, *plan.machine, /*allowsTests=*/false);
      return TileEmitter(fallback, b).emit();
    };
    return emitIf(
        b, holds, original.getResultTypes(),
        [&] { return emitAndExplain(plan, b); }, emitFallback);
  }
};
} // namespace
