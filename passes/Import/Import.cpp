#include "multiramp/Passes/Import.h"

#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Dialect.h"
#include "passes/Import/Assertions.h"
#include "passes/Import/Numbers.h"
#include "passes/Import/Steps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {
#define GEN_PASS_DEF_IMPORTPASS
#include "multiramp/Passes/Import.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

namespace {
struct Import : multiramp::impl::ImportPassBase<Import> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    if (failed(normalizeStructure(root)))
      return signalPassFailure();
    defineCastsAndShifts(root);
    limitKernelSteps(root);
    if (!checked)
      root->walk<WalkOrder::PreOrder>([](FunctionOpInterface function) {
        hoistAssertions(function);
        return WalkResult::skip();
      });
    if (unchecked)
      dropAssertions(root);
    else
      lowerAssertions(root);
  }
};
} // namespace
