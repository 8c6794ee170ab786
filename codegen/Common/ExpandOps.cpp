#include "codegen/Common/ExpandOps.h"

#include "lib/Transforms/ExpandViews.h"
#include "lib/Transforms/Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace {

LogicalResult lowerCopy(memref::CopyOp copy, PatternRewriter &rewriter) {
  multiramp::expandCopy(copy, rewriter);
  return success();
}

/// Upstream's lowering compares only 32 bits, so the cases become 0, 1, 2...
void renumberCases(scf::IndexSwitchOp choice) {
  ImplicitLocOpBuilder b(choice.getLoc(), choice);
  Value number = arith::ConstantIndexOp::create(b, -1);
  for (auto [position, value] : llvm::enumerate(choice.getCases())) {
    Value matches =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, choice.getArg(),
                              arith::ConstantIndexOp::create(b, value));
    number = arith::SelectOp::create(
        b, matches, arith::ConstantIndexOp::create(b, position), number);
  }
  choice.getArgMutable().assign(number);
  choice.setCases(llvm::to_vector(llvm::seq<int64_t>(choice.getNumCases())));
}

/// Upstream's lowering fails on `index`.
void expandCarry(arith::AddUIExtendedOp add) {
  ImplicitLocOpBuilder b(add.getLoc(), add);
  Value sum = arith::AddIOp::create(b, add.getLhs(), add.getRhs());
  Value carry =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ult, sum, add.getLhs());
  add.replaceAllUsesWith(ValueRange{sum, carry});
  add.erase();
}

/// Whether every target's `atomicrmw` does exactly this.
bool isBasicAtomic(memref::AtomicRMWOp update) {
  Type type = update.getType();
  if (isa<FloatType>(type))
    return update.getKind() == arith::AtomicRMWKind::addf &&
           type.getIntOrFloatBitWidth() >= 32;
  return !type.isInteger(1) && update.getKind() != arith::AtomicRMWKind::muli;
}

LogicalResult expandAtomic(memref::AtomicRMWOp update,
                           PatternRewriter &rewriter) {
  if (isBasicAtomic(update))
    return failure();
  Location loc = update.getLoc();
  auto generic = memref::GenericAtomicRMWOp::create(
      rewriter, loc, update.getMemref(), update.getIndices());
  rewriter.setInsertionPointToStart(generic.getBody());
  Value updated = update.getValue();
  if (update.getKind() != arith::AtomicRMWKind::assign)
    updated = arith::getReductionOp(update.getKind(), rewriter, loc,
                                    generic.getCurrentValue(), updated);
  memref::AtomicYieldOp::create(rewriter, loc, updated);
  rewriter.replaceOp(update, generic);
  return success();
}

} // namespace

LogicalResult multiramp::expandOpsForLLVM(ModuleOp module) {
  expandViews(module);
  module.walk([](Operation *op) {
    if (auto choice = dyn_cast<scf::IndexSwitchOp>(op))
      renumberCases(choice);
    else if (auto add = dyn_cast<arith::AddUIExtendedOp>(op))
      expandCarry(add);
  });
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isa<memref::CopyOp, memref::AtomicRMWOp>(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();

  RewritePatternSet patterns(module.getContext());
  patterns.add(lowerCopy).add(expandAtomic);
  GreedyRewriteConfig config;
  config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps);
  config.enableFolding(false);
  return applyOpPatternsGreedily(ops, std::move(patterns), config);
}
