#include "passes/FlattenRamps/Prepare/Prepare.h"

#include "lib/Analysis/IndexAnalysis.h"
#include "passes/FlattenRamps/Prepare/Dots.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace multiramp::flatten {

/// LLVM has no flooring division, and does not see the shift in its expansion.
static void shiftInsteadOfFlooring(arith::FloorDivSIOp division) {
  APInt divisor;
  if (!matchPattern(division.getRhs(), m_ConstantInt(&divisor)) ||
      !divisor.isPowerOf2() || divisor.isNegative())
    return;
  IRRewriter rewriter(division);
  Type type = division.getType();
  TypedAttr shift =
      rewriter.getIntegerAttr(getElementTypeOrSelf(type), divisor.logBase2());
  if (auto lanes = dyn_cast<VectorType>(type))
    shift = DenseElementsAttr::get(lanes, Attribute(shift));
  rewriter.replaceOpWithNewOp<arith::ShRSIOp>(
      division, division.getLhs(),
      arith::ConstantOp::create(rewriter, division.getLoc(), shift));
}

/// Makes each operand of `op` that is arithmetic on ramps into one ramp, which
/// a cast or a comparison can use without 64-bit lanes.
static void foldIntoRamps(Operation *op, IndexAnalysis &analysis) {
  // Rebuilding a quotient might overflow where the original does not.
  auto hasQuotient = [](const Polynomial &value) {
    return llvm::any_of(value.terms(), [](const Term &term) {
      return !llvm::all_of(term.factors, std::mem_fn(&Symbol::isVariable));
    });
  };
  for (OpOperand &operand : op->getOpOperands()) {
    Type type = operand.get().getType();
    if (!hasLanes(type) || shapeOf(type).empty() ||
        !getElementTypeOrSelf(type).isIndex() ||
        !isa_and_nonnull<arith::AddIOp, arith::SubIOp, arith::MulIOp>(
            operand.get().getDefiningOp()))
      continue;
    FailureOr<LaneIndex> index = analysis.lanes(operand.get());
    if (failed(index) || !index->isRamp() || index->isUniform())
      continue;
    FailureOr<MultiRamp> ramp = index->ramp().reshape(shapeOf(type));
    if (failed(ramp) || hasQuotient(ramp->base()) ||
        llvm::any_of(ramp->dims(), [&](const Dimension &dim) {
          return hasQuotient(dim.stride);
        }))
      continue;
    OpBuilder builder(operand.get().getDefiningOp());
    operand.set(analysis.materialize(builder, op->getLoc(), *ramp));
  }
}

/// Converts 32-bit lanes to floats in place of 64-bit ones that fit them.
static void narrowCastToFloat(Operation *op, IndexAnalysis &analysis) {
  auto cast = op->getOperand(0).getDefiningOp<arith::IndexCastOp>();
  Interval fitting{isa<arith::UIToFPOp>(op) ? 0 : INT32_MIN, INT32_MAX};
  if (!cast || !hasLanes(cast.getType()) ||
      !getElementTypeOrSelf(cast.getType()).isInteger(64) ||
      !fitting.contains(analysis.range(cast.getIn())))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value narrow = arith::IndexCastOp::create(
      b, llvm::cast<VectorType>(cast.getType()).clone(b.getI32Type()),
      cast.getIn());
  op->getResult(0).replaceAllUsesWith(
      arith::SIToFPOp::create(b, op->getResult(0).getType(), narrow));
}

void prepare(Operation *root, const Machine &machine) {
  IRRewriter rewriter(root->getContext());
  (void)eraseUnreachableBlocks(rewriter, root->getRegions());
  DenseMap<Value, Value> byteViews;
  root->walk([&](Operation *op) {
    if (auto access = dyn_cast<AccessOpInterface>(op))
      suitElementsToVectors(access, byteViews);
    else if (auto division = dyn_cast<arith::FloorDivSIOp>(op))
      shiftInsteadOfFlooring(division);
    else if (auto dot = dyn_cast<DotOp>(op))
      fitDotToTarget(dot, machine);
    else if (auto scan = dyn_cast<ScanOp>(op))
      expandScan(scan, machine);
    else if (isa<LookupOp>(op) && machine.tableBytes == 0)
      expandLookup(cast<LookupOp>(op));
    else if (isa_and_present<vector::VectorDialect>(op->getDialect()))
      generalizeVectorOp(op, machine);
  });
  IndexAnalysis analysis(IndexAnalysis::Overflow::Wraps);
  root->walk([&](Operation *op) {
    if (isa<arith::CmpIOp, arith::IndexCastOp, arith::IndexCastUIOp>(op))
      foldIntoRamps(op, analysis);
    else if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
      narrowCastToFloat(op, analysis);
  });
  if (!machine.isGPU)
    delayLoadsPastChecks(root);
}

} // namespace multiramp::flatten
