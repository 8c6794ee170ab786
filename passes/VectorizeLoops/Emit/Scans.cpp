// Running totals, and the stores that a running count packs together.

#include "passes/VectorizeLoops/Emit/TileEmitter.h"

#include "lib/IR/Elements.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// The condition that the scan of `combiner` counts, or null if it is no count.
static Value countedBy(Operation *combiner) {
  Operation *term = combiner->getOperand(1).getDefiningOp();
  if (!isa<arith::AddIOp>(combiner) ||
      combiner->getResult(0).getType().isInteger(1))
    return nullptr;
  if (isa_and_present<arith::ExtUIOp, arith::IndexCastUIOp>(term))
    return term->getOperand(0).getType().isInteger(1) ? term->getOperand(0)
                                                      : nullptr;
  auto select = dyn_cast_if_present<arith::SelectOp>(term);
  bool counts = select && isOneInteger(select.getTrueValue()) &&
                isZeroInteger(select.getFalseValue());
  return counts ? select.getCondition() : nullptr;
}

/// 0 unless `combiner` is that of a scan whose loop has lanes here.
DimSet TileEmitter::scannedDim(Operation *combiner) const {
  scf::ForOp loop = plan.scans.lookup(combiner);
  LoopPlan *vector = loop ? plan.vectorLoop(loop) : nullptr;
  return vector ? vector->dim & context.lanes.all() : 0;
}

void TileEmitter::emitScan(Operation *combiner) {
  ImplicitLocOpBuilder b(combiner->getLoc(), builder);
  Value running = combiner->getOperand(0);
  Type element = running.getType();
  CombiningKind kind = *combiningKindOf(combiner);
  DimSet dim = scannedDim(combiner), dims = dimsOf(running);
  SmallVector<DimSet> bits = context.lanes.split(dims);
  auto activeLanes = [&](Value scalar, CombiningKind neutralFor) {
    Value lanes = get(scalar, dims);
    return context.lanes.whereActive(
        {lanes, dims},
        createIdentity(b, b.getLoc(), neutralFor, scalar.getType()));
  };

  // The loop carries one total for all lanes, which `running` still stands for.
  Value start = emitted.lookup(running);
  Value terms = activeLanes(combiner->getOperand(1), kind);
  auto scan = [&](bool isExclusive) {
    return ScanOp::create(b, terms.getType(), start.getType(), kind, terms,
                          start, llvm::find(bits, dim) - bits.begin(),
                          fastMathOf(combiner), isExclusive);
  };
  ScanOp inclusive = scan(false);
  emitted.map(combiner->getResult(0), inclusive.getResult());
  emitted.map(running, scan(true).getResult());
  Value total = inclusive.getTotal();

  // Counting the bits of a mask leaves the scan unused in a compaction.
  Value counted = countedBy(combiner);
  if (counted && dims == dim &&
      countLanes(context.lanes.shapeOf(dim)) <= UINT8_MAX &&
      elementBitWidth(element) > 8) {
    Value mask = activeLanes(counted, CombiningKind::OR);
    Value ones = arith::ExtUIOp::create(
        b, context.lanes.typeOf(dim, b.getI8Type()), mask);
    Value count = context.lanes.reduce(kind, {ones, dim},
                                       {arith::ConstantIntOp::create(b, 0, 8)});
    count = element.isIndex()
                ? arith::IndexCastUIOp::create(b, element, count).getResult()
                : arith::ExtUIOp::create(b, element, count).getResult();
    total = arith::AddIOp::create(b, start, count);
  }
  scanEnds[running] = {start, total};
}

/// A narrower count could wrap only to a negative subscript, which is a
/// mistake.
static Value beforeIndexCast(Value value) {
  auto cast = value.getDefiningOp<arith::IndexCastOp>();
  return cast && value.getType().isIndex() ? cast.getIn() : value;
}

/// Whether `value` counts the earlier iterations that reached `op`, and there
/// are lanes along no other loop. In its active lanes it is then consecutive.
bool TileEmitter::countsArrivalsAt(Operation *op, Value value) const {
  auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
  if (!branch || op->getBlock() != branch.thenBlock())
    return false;
  Value running = beforeIndexCast(value);
  return llvm::any_of(running.getUsers(), [&](Operation *user) {
    return scannedDim(user) != 0 && scannedDim(user) == context.lanes.all() &&
           user->getOperand(0) == running &&
           user->getBlock() == branch->getBlock() &&
           countedBy(user) == branch.getCondition();
  });
}

/// Consecutive subscripts are in bounds if the first and the last are. False if
/// `op` is no check of such subscripts.
bool TileEmitter::emitCheckOfCount(Operation *op) {
  auto check = dyn_cast<CheckOp>(op);
  auto compare =
      check ? check.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!compare || compare.getPredicate() != arith::CmpIPredicate::ult ||
      dimsOf(compare.getRhs()) != 0 || !countsArrivalsAt(op, compare.getLhs()))
    return false;
  Value running = beforeIndexCast(compare.getLhs());
  auto isScalar = [&](Value value) {
    return dimsOf(value) == 0 || beforeIndexCast(value) == running;
  };
  // Only a bound that is no negative number excludes a count that wraps.
  if (!llvm::all_of(check.getValues(), isScalar) ||
      plan.values.range(compare.getRhs()).min < 0)
    return false;

  ImplicitLocOpBuilder b(op->getLoc(), builder);
  auto [start, total] = scanEnds.at(running);
  Value one =
      createIdentity(b, b.getLoc(), CombiningKind::MUL, running.getType());
  Value isEmpty =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, start, total);
  Value last = arith::SubIOp::create(b, total, one);
  // The greater of the two is the one that can be out of bounds.
  Value greater = arith::MaxUIOp::create(b, start, last);
  auto scalarOf = [&](Value value) -> Value {
    if (dimsOf(value) == 0)
      return get(value, 0);
    return value == running
               ? greater
               : arith::IndexCastOp::create(b, value.getType(), greater);
  };
  Value isInside = arith::CmpIOp::create(
      b, arith::CmpIPredicate::ult, scalarOf(compare.getLhs()),
      emitted.lookupOrDefault(compare.getRhs()));
  ValueList operands{arith::OrIOp::create(b, isEmpty, isInside)};
  llvm::append_range(operands, llvm::map_range(check.getValues(), scalarOf));
  b.clone(*op)->setOperands(operands);
  return true;
}

/// A store at such a count writes consecutive elements. Gives null for any
/// other access.
Operation *TileEmitter::emitCompressingStore(Operation *access) {
  auto store = dyn_cast<memref::StoreOp>(access);
  if (!plan.machine->hasCompression || !store || store.getIndices().empty() ||
      plan.updates.accumulations.contains(access) ||
      !countsArrivalsAt(access, store.getIndices().back()))
    return nullptr;
  MemRefType type = store.getMemRefType();
  if (!context.lanes.isMasked() || !type.isLastDimUnitStride() ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, elementBitWidth(type)) ||
      dimsOf(access->getOperands().drop_front().drop_back()) != 0)
    return nullptr;

  ImplicitLocOpBuilder b(access->getLoc(), builder);
  DimSet dim = context.lanes.all();
  Value mask = context.lanes.maskOver(dim);
  ValueList subscripts =
      getLike(store.getIndices().drop_back(), store.getIndices().drop_back());
  Value start = scanEnds.at(beforeIndexCast(store.getIndices().back())).start;
  subscripts.push_back(
      start.getType().isIndex()
          ? start
          : arith::IndexCastOp::create(b, b.getIndexType(), start));
  return vector::CompressStoreOp::create(
      b, emitted.lookupOrDefault(store.getMemref()), subscripts, mask,
      get(store.getValue(), dim), IntegerAttr());
}
