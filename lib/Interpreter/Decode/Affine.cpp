// affine.

#include "lib/Interpreter/Decode/Idioms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::affine;

namespace multiramp::interp {

static Slot floorMod(Decoder &d, Slot a, Slot b) {
  return d.produce({.handler = handlers::floorMod, .a = a, .b = b});
}

static Slot floorDiv(Decoder &d, Slot a, Slot b) {
  return d.compute("arith.floordivsi", kIndex, a, b);
}

static void requirePositive(Decoder &d, Slot divisor) {
  d.require(d.compare(Greater, divisor, d.constant(0)),
            "divides by {}, which is not positive", {divisor});
}

static Slot evaluate(Decoder &d, AffineExpr expr, ValueRange dims,
                     ValueRange symbols) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return d.constant(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return d.slotOf(dims[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return d.slotOf(symbols[symbol.getPosition()]);

  auto binary = cast<AffineBinaryOpExpr>(expr);
  Slot a = evaluate(d, binary.getLHS(), dims, symbols);
  Slot b = evaluate(d, binary.getRHS(), dims, symbols);
  if (expr.getKind() == AffineExprKind::Add)
    return d.add(a, b);
  if (expr.getKind() == AffineExprKind::Mul)
    return d.multiply(a, b);
  auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
  if (!divisor || divisor.getValue() < 1)
    requirePositive(d, b);
  if (expr.getKind() == AffineExprKind::CeilDiv)
    return d.compute("arith.ceildivsi", kIndex, a, b);
  return expr.getKind() == AffineExprKind::Mod ? floorMod(d, a, b)
                                               : floorDiv(d, a, b);
}

static std::vector<Slot> evaluate(Decoder &d, AffineMap map,
                                  ValueRange operands) {
  std::vector<Slot> values;
  for (AffineExpr expr : map.getResults())
    values.push_back(evaluate(d, expr, operands.take_front(map.getNumDims()),
                              operands.drop_front(map.getNumDims())));
  return values;
}

/// The least or the greatest of the map's results.
static Slot extreme(Decoder &d, StringRef name, AffineMap map,
                    ValueRange operands) {
  std::vector<Slot> values = evaluate(d, map, operands);
  if (values.empty()) {
    d.refuse("has a map with no results");
    return 0;
  }
  Slot result = values.front();
  for (Slot value : llvm::drop_begin(values))
    result = d.compute(name, kIndex, result, value);
  return result;
}

static void decodeApply(Decoder &d, AffineApplyOp op) {
  d.bind(op, evaluate(d, op.getMap(), op.getOperands()).front());
}

static void decodeMin(Decoder &d, AffineMinOp op) {
  d.bind(op, extreme(d, "arith.minsi", op.getMap(), op.getOperands()));
}

static void decodeMax(Decoder &d, AffineMaxOp op) {
  d.bind(op, extreme(d, "arith.maxsi", op.getMap(), op.getOperands()));
}

static void decodeDelinearize(Decoder &d, AffineDelinearizeIndexOp op) {
  SmallVector<OpFoldResult> basis = op.getPaddedBasis();
  Slot rest = d.slotOf(op.getLinearIndex());
  for (size_t k = op.getNumResults(); k-- > 1;) {
    Slot size = d.indexSlot(basis[k]);
    requirePositive(d, size);
    d.bind(op.getResult(k), floorMod(d, rest, size));
    rest = floorDiv(d, rest, size);
  }
  d.bind(op.getResult(0), rest);
}

static void decodeLinearize(Decoder &d, AffineLinearizeIndexOp op) {
  SmallVector<OpFoldResult> basis = op.getPaddedBasis();
  std::vector<Slot> indices = d.laneSlots(op.getMultiIndex());
  Slot sum = d.constant(0);
  for (size_t k = 0; k < indices.size(); ++k)
    sum = k == 0 ? indices[0]
                 : d.add(d.multiply(sum, d.indexSlot(basis[k])), indices[k]);
  d.bind(op, sum);
}

template <typename OpT>
static std::vector<Slot> subscriptsOf(Decoder &d, OpT op) {
  return evaluate(d, op.getAffineMap(), op.getMapOperands());
}

static void decodeLoad(Decoder &d, AffineLoadOp op) {
  d.bind(op, d.produce(access(d, handlers::load, op.getMemRef(),
                              subscriptsOf(d, op))));
}

static void decodeStore(Decoder &d, AffineStoreOp op) {
  Instruction store =
      access(d, handlers::store, op.getMemRef(), subscriptsOf(d, op));
  store.a = d.slotOf(op.getValue());
  d.emit(std::move(store));
}

static void decodeVectorLoad(Decoder &d, AffineVectorLoadOp op) {
  d.bind(op, transfer(
                 d, {op.getMemRef(), subscriptsOf(d, op), op.getVectorType()}));
}

static void decodeVectorStore(Decoder &d, AffineVectorStoreOp op) {
  transfer(d, {op.getMemRef(), subscriptsOf(d, op), op.getVectorType(),
               d.slotOf(op.getValue())});
}

static void decodeIf(Decoder &d, AffineIfOp op) {
  IntegerSet set = op.getIntegerSet();
  Slot holds = d.constant(-1);
  for (unsigned k = 0; k < set.getNumConstraints(); ++k) {
    Slot value = evaluate(d, set.getConstraint(k),
                          op.getOperands().take_front(set.getNumDims()),
                          op.getOperands().drop_front(set.getNumDims()));
    holds = d.both(holds, d.compare(set.isEq(k) ? +Equal : Equal | Greater,
                                    value, d.constant(0)));
  }
  conditional(d, op, holds);
}

static void decodeFor(Decoder &d, AffineForOp op) {
  carryingLoop(d, op,
               {extreme(d, "arith.maxsi", op.getLowerBoundMap(),
                        op.getLowerBoundOperands()),
                extreme(d, "arith.minsi", op.getUpperBoundMap(),
                        op.getUpperBoundOperands()),
                d.constant(op.getStepAsInt())},
               op.getInits());
}

/// What `affine.parallel` starts from. As upstream, a float sum starts at +0.0.
static int64_t startOf(arith::AtomicRMWKind kind, NumberType type) {
  using enum arith::AtomicRMWKind;
  switch (kind) {
  case mulf:
    return fromDouble(type, 1);
  case maximumf:
    return fromDouble(type, -HUGE_VAL);
  case minimumf:
    return fromDouble(type, HUGE_VAL);
  case maxnumf:
  case minnumf:
    return fromDouble(type, NAN);
  case muli:
    return type.wrap(1);
  case maxs:
    return type.signBit();
  case mins:
    return ~type.signBit();
  case andi:
  case minu:
    return -1;
  default:
    return 0;
  }
}

static void decodeParallel(Decoder &d, AffineParallelOp op) {
  SmallVector<LoopBounds> ranges;
  for (unsigned k = 0; k < op.getNumDims(); ++k)
    ranges.push_back({extreme(d, "arith.maxsi", op.getLowerBoundMap(k),
                              op.getLowerBoundsOperands()),
                      extreme(d, "arith.minsi", op.getUpperBoundMap(k),
                              op.getUpperBoundsOperands()),
                      d.constant(op.getSteps()[k])});
  auto kinds = llvm::to_vector(
      op.getReductions().getAsValueRange<arith::AtomicRMWKindAttr>());
  for (auto [total, kind] : llvm::zip(op.getResults(), kinds)) {
    if (kind == arith::AtomicRMWKind::assign ||
        isa<ShapedType>(total.getType()))
      return d.refuse("has a reduction that is no arithmetic on scalars");
    Slot start = d.constant(startOf(kind, elementOf(total.getType())));
    d.assign(d.define(total), {start});
  }
  loopNest(d, op.getIVs(), ranges, [&] {
    d.decodeBody(*op.getBody());
    for (auto [total, kind, value] :
         llvm::zip(op.getResults(), kinds, op.getBody()->back().getOperands()))
      d.assign(d.slotOf(total),
               {d.compute(combinerName(kind), elementOf(total.getType()),
                          d.slotOf(total), d.slotOf(value))});
  });
}

void addAffineOps(OpTable &table) {
  table.addAll(decodeApply, decodeMin, decodeMax, decodeDelinearize,
               decodeLinearize, decodeLoad, decodeStore, decodeVectorLoad,
               decodeVectorStore, decodeIf, decodeFor, decodeParallel,
               decodeNothing<AffinePrefetchOp>);
}

} // namespace multiramp::interp
