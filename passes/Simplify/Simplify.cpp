#include "multiramp/Passes/Simplify.h"

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Ops.h"
#include "passes/Simplify/PromoteScalars.h"
#include "passes/Simplify/Rules.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "multiramp/Passes/Simplify.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

namespace {
struct Simplify : multiramp::impl::SimplifyPassBase<Simplify> {
  void runOnOperation() override {
    if (failed(normalizeStructure(getOperation())))
      return signalPassFailure();
    // Folding a subscript can let a buffer be promoted.
    do {
      if (failed(applyAllRules()))
        return signalPassFailure();
    } while (promoteScalars(getOperation()));
  }

  LogicalResult applyAllRules() {
    RewritePatternSet rules(&getContext());
    IndexAnalysis analysis;
    populateAccessRules(rules, analysis);
    populateResidueRules(rules);
    populateShuffleRules(rules);
    populateReductionRules(rules);
    populateBranchRules(rules);
    return applyLocalRules(getOperation(), std::move(rules), analysis);
  }
};
} // namespace
