#include "multiramp/Passes/VectorizeLoops.h"

#include "lib/IR/Requests.h"
#include "lib/Transforms/Rules/Rules.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Ops.h"
#include "passes/VectorizeLoops/CarryTiles.h"
#include "passes/VectorizeLoops/DelayReductions.h"
#include "passes/VectorizeLoops/Emitter.h"
#include "passes/VectorizeLoops/Report.h"
#include "lib/Machine/PassTarget.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace multiramp {
#define GEN_PASS_DEF_VECTORIZELOOPSPASS
#include "multiramp/Passes/VectorizeLoops.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

static SmallVector<Operation *> findOutermostRequests(Operation *root) {
  SmallVector<Operation *> loops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == root || !hasRequest(op))
      return WalkResult::advance();
    loops.push_back(op);
    return WalkResult::skip();
  });
  return loops;
}

namespace {
class VectorizeLoops
    : public multiramp::impl::VectorizeLoopsPassBase<VectorizeLoops> {
public:
  using VectorizeLoopsPassBase::VectorizeLoopsPassBase;

  void runOnOperation() override {
    if (failed(run(getOperation())))
      signalPassFailure();
  }

private:
  RegisterFile registers() const {
    return {vectorBits, vectorRegisters, interleave};
  }

  LogicalResult run(Operation *root) {
    if (vectorBits < 8 || vectorBits > 65536 || vectorRegisters < 0)
      return root->emitError() << "vector-bits must be from 8 to 65536, and "
                                  "vector-registers must not be negative";
    if (!target.empty()) {
      FailureOr<Machine> machine = lookupMachine(target, root->getLoc());
      if (failed(machine))
        return failure();
      vectorBits = machine->vectorBits;
      vectorRegisters = machine->vectorRegisters;
      interleave = machine->interleaves;
    }
    if (failed(normalizeStructure(root)))
      return failure();
    SmallVector<Operation *> loops = findOutermostRequests(root);
    if (loops.empty())
      return success();
    // A request inside an op that a nest does not enter is left for later.
    for (; !loops.empty(); loops = findOutermostRequests(root))
      for (Operation *loop : loops)
        if (failed(vectorizeNest(loop)))
          return failure();
    return keepInRegisters(root);
  }

  LogicalResult keepInRegisters(Operation *root) {
    // A dot product must be formed while its reduction still stands beside it.
    RewritePatternSet carrying(&getContext());
    populateReductionRules(carrying);
    populateBranchRules(carrying);
    populateCarryRules(carrying);
    RewritePatternSet delaying(&getContext());
    populateReductionRules(delaying);
    populateDelayRules(delaying, registers());
    return failure(failed(applyRules(root, std::move(carrying))) ||
                   failed(applyRules(root, std::move(delaying))));
  }

  LogicalResult vectorizeNest(Operation *root) {
    FailureOr<Nest> nest = isolateNest(root);
    if (failed(nest))
      return failure();
    OpBuilder builder(nest->scope);
    // Planning rewrites the nest on the strength of its run-time test, so the
    // fallback starts from a copy.
    auto original = cast<scf::ExecuteRegionOp>(builder.clone(*nest->scope));
    builder.setInsertionPoint(original);

    Plan plan = planNest(nest->scope, registers(), /*allowsTests=*/true);
    if (wantsRemarks(nest->scope))
      reportRequests(nest->requests, plan);
    if (plan.test.empty())
      nest->scope->replaceAllUsesWith(emitAndExplain(plan, builder));
    else
      nest->scope->replaceAllUsesWith(emitVersions(plan, original, builder));
    nest->scope.erase();
    original.erase();
    return success();
  }

  SmallVector<Value> emitAndExplain(Plan &plan, OpBuilder &builder) {
    Emitter emitter(plan, builder);
    SmallVector<Value> results = emitter.emit();
    if (explainAccesses && wantsRemarks(plan.scope))
      for (auto [access, emitted] : emitter.getAccesses())
        reportAccess(access, emitted);
    return results;
  }

  /// The plan where its test holds, and else the best that needs no test.
  scf::IfOp emitVersions(Plan &plan, scf::ExecuteRegionOp original,
                         OpBuilder &builder) {
    Location loc = original.getLoc();
    Value holds = plan.test.materialize(builder, loc, plan.subscripts);
    auto branch =
        scf::IfOp::create(builder, loc, original.getResultTypes(), holds,
                          /*addThenBlock=*/true, /*addElseBlock=*/true);
    builder.setInsertionPointToStart(branch.thenBlock());
    scf::YieldOp::create(builder, loc, emitAndExplain(plan, builder));

    Plan fallback = planNest(original, registers(), /*allowsTests=*/false);
    builder.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(builder, loc, Emitter(fallback, builder).emit());
    return branch;
  }
};
} // namespace
