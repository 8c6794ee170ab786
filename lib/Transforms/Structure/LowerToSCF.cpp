#include "lib/Transforms/Structure/Structure.h"

#include "lib/IR/CheckMessages.h"
#include "lib/IR/Combiners.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;

namespace {
/// Replaces one op, whose regions are already lowered.
class Lowering {
public:
  Lowering(Operation *op, bool checksDivisors)
      : rewriter(op), loc(op->getLoc()), name(op->getName()),
        checksDivisors(checksDivisors) {}

  LogicalResult lower(Operation *op);

private:
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(rewriter, loc, value);
  }
  template <typename Op>
  Value apply(Value lhs, Value rhs) {
    return rewriter.createOrFold<Op>(loc, lhs, rhs);
  }
  /// In this form the algebra sees the remainder of a flooring division.
  Value modulo(Value lhs, Value rhs) {
    Value quotient = apply<arith::FloorDivSIOp>(lhs, rhs);
    return apply<arith::SubIOp>(lhs, apply<arith::MulIOp>(quotient, rhs));
  }

  void requirePositive(Value divisor);
  Value evaluate(AffineExpr expr, ValueRange dims, ValueRange symbols);
  SmallVector<Value> evaluate(AffineMap map, ValueRange operands);
  template <typename Op>
  Value fold(AffineMap map, ValueRange operands) {
    SmallVector<Value> values = evaluate(map, operands);
    Value result = values.front();
    for (Value value : llvm::drop_begin(values))
      result = apply<Op>(result, value);
    return result;
  }

  void moveBody(Region &from, Region &to);
  void replaceLoop(Operation *loop, Operation *replacement);

  void lowerFor(affine::AffineForOp loop);
  void lowerIf(affine::AffineIfOp branch);
  LogicalResult lowerParallel(affine::AffineParallelOp loop);
  LogicalResult lowerForall(scf::ForallOp loop);
  void lowerLinearize(affine::AffineLinearizeIndexOp op);
  void lowerDelinearize(affine::AffineDelinearizeIndexOp op);
  void inlineRegion(scf::ExecuteRegionOp op);

  IRRewriter rewriter;
  Location loc;
  OperationName name;
  bool checksDivisors;
};
} // namespace

void Lowering::requirePositive(Value divisor) {
  if (!checksDivisors || getConstantIntValue(divisor).value_or(0) > 0)
    return;
  Value holds = arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::sgt,
                                      divisor, constant(0));
  std::string message = locateCheck(loc) + "'" + name.getStringRef().str() +
                        "' divides by {}, which is not positive";
  CheckOp::create(rewriter, loc, holds, message, divisor)
      ->setAttr(assertionAttrName, rewriter.getUnitAttr());
}

Value Lowering::evaluate(AffineExpr expr, ValueRange dims, ValueRange symbols) {
  if (auto number = dyn_cast<AffineConstantExpr>(expr))
    return constant(number.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value lhs = evaluate(binary.getLHS(), dims, symbols);
  Value rhs = evaluate(binary.getRHS(), dims, symbols);
  if (expr.getKind() != AffineExprKind::Add &&
      expr.getKind() != AffineExprKind::Mul)
    requirePositive(rhs);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return apply<arith::AddIOp>(lhs, rhs);
  case AffineExprKind::Mul:
    return apply<arith::MulIOp>(lhs, rhs);
  case AffineExprKind::FloorDiv:
    return apply<arith::FloorDivSIOp>(lhs, rhs);
  case AffineExprKind::CeilDiv:
    return apply<arith::CeilDivSIOp>(lhs, rhs);
  default:
    return modulo(lhs, rhs);
  }
}

SmallVector<Value> Lowering::evaluate(AffineMap map, ValueRange operands) {
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
    return evaluate(expr, operands.take_front(map.getNumDims()),
                    operands.drop_front(map.getNumDims()));
  });
}

void Lowering::moveBody(Region &from, Region &to) {
  to.takeBody(from);
  if (to.empty())
    return;
  Operation *yield = to.front().getTerminator();
  rewriter.setInsertionPoint(yield);
  rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield->getOperands());
}

void Lowering::replaceLoop(Operation *loop, Operation *replacement) {
  for (StringRef name : {requestAttrName, scheduleAttrName})
    if (Attribute value = loop->getAttr(name))
      replacement->setAttr(name, value);
  rewriter.replaceOp(loop, replacement);
}

void Lowering::lowerFor(affine::AffineForOp loop) {
  Value lower = fold<arith::MaxSIOp>(loop.getLowerBoundMap(),
                                     loop.getLowerBoundOperands());
  Value upper = fold<arith::MinSIOp>(loop.getUpperBoundMap(),
                                     loop.getUpperBoundOperands());
  auto lowered =
      scf::ForOp::create(rewriter, loc, lower, upper,
                         constant(loop.getStepAsInt()), loop.getInits());
  moveBody(loop.getRegion(), lowered.getRegion());
  replaceLoop(loop, lowered);
}

void Lowering::lowerIf(affine::AffineIfOp branch) {
  IntegerSet set = branch.getIntegerSet();
  AffineMap sides = AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                   set.getConstraints(), set.getContext());
  Value holds = arith::ConstantIntOp::create(rewriter, loc, 1, 1);
  for (auto [side, isEquality] : llvm::zip_equal(
           evaluate(sides, branch.getOperands()), set.getEqFlags())) {
    auto predicate =
        isEquality ? arith::CmpIPredicate::eq : arith::CmpIPredicate::sge;
    holds = apply<arith::AndIOp>(
        arith::CmpIOp::create(rewriter, loc, predicate, side, constant(0)),
        holds);
  }
  auto lowered =
      scf::IfOp::create(rewriter, loc, branch.getResultTypes(), holds,
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  moveBody(branch.getThenRegion(), lowered.getThenRegion());
  moveBody(branch.getElseRegion(), lowered.getElseRegion());
  rewriter.replaceOp(branch, lowered);
}

LogicalResult Lowering::lowerParallel(affine::AffineParallelOp loop) {
  SmallVector<Value> lower, upper, steps, starts;
  for (auto [dim, step] : llvm::enumerate(loop.getSteps())) {
    lower.push_back(fold<arith::MaxSIOp>(loop.getLowerBoundMap(dim),
                                         loop.getLowerBoundsOperands()));
    upper.push_back(fold<arith::MinSIOp>(loop.getUpperBoundMap(dim),
                                         loop.getUpperBoundsOperands()));
    steps.push_back(constant(step));
  }
  SmallVector<CombiningKind> kinds;
  for (auto [name, type] :
       llvm::zip_equal(loop.getReductions(), loop.getResultTypes())) {
    auto atomicKind = cast<arith::AtomicRMWKindAttr>(name).getValue();
    std::optional<CombiningKind> kind = combiningKindOf(atomicKind);
    if (!kind || !appliesTo(*kind, type))
      return loop.emitError() << "cannot reduce " << type << " with '"
                              << stringifyAtomicRMWKind(atomicKind) << "'";
    kinds.push_back(*kind);
    // The sum of no floats is +0.0 in affine.parallel, though -0.0 is neutral.
    TypedAttr start = *kind == CombiningKind::ADD ? rewriter.getZeroAttr(type)
                                                  : identityOf(*kind, type);
    starts.push_back(arith::ConstantOp::create(rewriter, loc, start));
  }
  if (steps.empty()) {
    lower = {constant(0)};
    upper = steps = {constant(1)};
    loop.getBody()->addArgument(rewriter.getIndexType(), loc);
  }

  auto lowered =
      scf::ParallelOp::create(rewriter, loc, lower, upper, steps, starts);
  lowered.getRegion().takeBody(loop.getRegion());
  Operation *yield = lowered.getBody()->getTerminator();
  rewriter.setInsertionPoint(yield);
  auto reduce =
      rewriter.replaceOpWithNewOp<scf::ReduceOp>(yield, yield->getOperands());
  for (auto [region, kind] : llvm::zip_equal(reduce.getReductions(), kinds)) {
    rewriter.setInsertionPointToStart(&region.front());
    Value combined =
        createCombiner(rewriter, loc, kind, region.getArgument(0),
                       region.getArgument(1), arith::FastMathFlags::none);
    scf::ReduceReturnOp::create(rewriter, loc, combined);
  }
  replaceLoop(loop, lowered);
  return success();
}

LogicalResult Lowering::lowerForall(scf::ForallOp loop) {
  if (loop.getNumResults() != 0 || loop.getRank() == 0)
    return loop.emitError()
           << "scf.forall needs an induction variable, and no shared_outs";
  SmallVector<Value> lower = loop.getLowerBound(rewriter);
  SmallVector<Value> upper = loop.getUpperBound(rewriter);
  auto lowered = scf::ParallelOp::create(rewriter, loc, lower, upper,
                                         loop.getStep(rewriter));
  lowered.getRegion().takeBody(loop.getRegion());
  Operation *end = lowered.getBody()->getTerminator();
  rewriter.setInsertionPoint(end);
  rewriter.replaceOpWithNewOp<scf::ReduceOp>(end);
  replaceLoop(loop, lowered);
  return success();
}

void Lowering::lowerLinearize(affine::AffineLinearizeIndexOp op) {
  if (op.getMultiIndex().empty())
    return rewriter.replaceOp(op, constant(0));
  Value linear = op.getMultiIndex().front();
  for (auto [index, size] : llvm::zip_equal(op.getMultiIndex().drop_front(),
                                            op.getEffectiveBasis())) {
    Value factor = getValueOrCreateConstantIndexOp(rewriter, loc, size);
    linear = apply<arith::AddIOp>(apply<arith::MulIOp>(linear, factor), index);
  }
  rewriter.replaceOp(op, linear);
}

void Lowering::lowerDelinearize(affine::AffineDelinearizeIndexOp op) {
  SmallVector<OpFoldResult> sizes = op.getEffectiveBasis();
  SmallVector<Value> indices{op.getLinearIndex()};
  for (OpFoldResult size : llvm::reverse(sizes)) {
    Value divisor = getValueOrCreateConstantIndexOp(rewriter, loc, size);
    requirePositive(divisor);
    Value rest = indices.front();
    indices.front() = modulo(rest, divisor);
    indices.insert(indices.begin(), apply<arith::FloorDivSIOp>(rest, divisor));
  }
  rewriter.replaceOp(op, indices);
}

void Lowering::inlineRegion(scf::ExecuteRegionOp op) {
  if (!op.getRegion().hasOneBlock())
    return;
  Operation *yield = op.getRegion().front().getTerminator();
  rewriter.inlineBlockBefore(&op.getRegion().front(), op);
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
}

LogicalResult Lowering::lower(Operation *op) {
  LogicalResult result = success();
  TypeSwitch<Operation *>(op)
      .Case([&](affine::AffineApplyOp apply) {
        rewriter.replaceOp(op, evaluate(apply.getMap(), op->getOperands()));
      })
      .Case([&](affine::AffineMinOp min) {
        rewriter.replaceOp(
            op, fold<arith::MinSIOp>(min.getMap(), op->getOperands()));
      })
      .Case([&](affine::AffineMaxOp max) {
        rewriter.replaceOp(
            op, fold<arith::MaxSIOp>(max.getMap(), op->getOperands()));
      })
      .Case([&](affine::AffineLoadOp load) {
        rewriter.replaceOpWithNewOp<memref::LoadOp>(
            op, load.getMemRef(),
            evaluate(load.getMap(), load.getMapOperands()));
      })
      .Case([&](affine::AffineStoreOp store) {
        rewriter.replaceOpWithNewOp<memref::StoreOp>(
            op, store.getValue(), store.getMemRef(),
            evaluate(store.getMap(), store.getMapOperands()));
      })
      .Case([&](affine::AffineVectorLoadOp load) {
        rewriter.replaceOpWithNewOp<vector::LoadOp>(
            op, load.getVectorType(), load.getMemRef(),
            evaluate(load.getMap(), load.getMapOperands()));
      })
      .Case([&](affine::AffineVectorStoreOp store) {
        rewriter.replaceOpWithNewOp<vector::StoreOp>(
            op, store.getValue(), store.getMemRef(),
            evaluate(store.getMap(), store.getMapOperands()));
      })
      .Case([&](affine::AffinePrefetchOp) { rewriter.eraseOp(op); })
      .Case(
          [&](affine::AffineLinearizeIndexOp index) { lowerLinearize(index); })
      .Case([&](affine::AffineDelinearizeIndexOp index) {
        lowerDelinearize(index);
      })
      .Case([&](affine::AffineForOp loop) { lowerFor(loop); })
      .Case([&](affine::AffineIfOp branch) { lowerIf(branch); })
      .Case(
          [&](affine::AffineParallelOp loop) { result = lowerParallel(loop); })
      .Case([&](scf::ForallOp loop) { result = lowerForall(loop); })
      .Case([&](scf::ExecuteRegionOp region) { inlineRegion(region); })
      .Case<affine::AffineYieldOp>([](auto) {})
      .Default([&](Operation *) {
        if (isa_and_present<affine::AffineDialect>(op->getDialect()))
          result = op->emitError()
                   << "'" << op->getName() << "' is not supported";
      });
  return result;
}

LogicalResult multiramp::lowerToSCF(Operation *root, bool checksDivisors) {
  WalkResult result = root->walk([&](Operation *op) {
    return op == root ? WalkResult::advance()
                      : WalkResult(Lowering(op, checksDivisors).lower(op));
  });
  return failure(result.wasInterrupted());
}
