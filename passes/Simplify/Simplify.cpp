#include "multiramp/Passes/Simplify.h"

#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace multiramp {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "multiramp/Passes/Simplify.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

namespace {
struct Simplify : multiramp::impl::SimplifyPassBase<Simplify> {
  void runOnOperation() override {
    if (failed(applyPatternsGreedily(getOperation(), {})))
      signalPassFailure();
  }
};
} // namespace
