#include "multiramp/Passes/Import.h"

#include "lib/Frontend/Foreign.h"
#include "lib/IR/CheckMessages.h"
#include "lib/Transforms/Structure/OwnResults.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Dialect.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/Import/Convert/Convert.h"
#include "passes/Import/Numbers.h"
#include "passes/Import/Steps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {
#define GEN_PASS_DEF_IMPORTPASS
#include "multiramp/Passes/Import.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

static void lowerAssertion(cf::AssertOp assertion) {
  ImplicitLocOpBuilder b(assertion.getLoc(), assertion);
  std::string message = locateCheck(assertion.getLoc()) + "assertion failed: " +
                        escapeForCheck(assertion.getMsg());
  CheckOp::create(b, assertion.getArg(), message, ValueRange())
      ->setAttr(assertionAttrName, b.getUnitAttr());
  assertion.erase();
}

namespace {
struct Import : multiramp::impl::ImportPassBase<Import> {
  using ImportPassBase::ImportPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<MRDialect, arith::ArithDialect, memref::MemRefDialect,
                    scf::SCFDialect>();
    // Loading these takes as long as compiling a small kernel.
    if (!core)
      importing::addConversionDialects(registry);
  }

  void runOnOperation() override {
    Operation *root = getOperation();
    if (auto module = dyn_cast<ModuleOp>(root); module && !core) {
      dropForeignAttributes(module);
      if (failed(convertToCore(
              module, {.asWritten = asWritten, .reassociate = reassociate})))
        return signalPassFailure();
    }
    if (failed(normalizeStructure(root, /*checksDivisors=*/true)) ||
        failed(ownResults(root)))
      return signalPassFailure();
    defineCastsAndShifts(root);
    limitKernelSteps(root);
    root->walk(lowerAssertion);
  }
};
} // namespace
