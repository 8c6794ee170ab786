#include "passes/FlattenRamps/Emit/Masks.h"

#include "passes/FlattenRamps/Emit/FlattenContext.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace multiramp::flatten {

/// The two masks that `mask` is the conjunction of, if it is one.
static SmallVector<Value, 2> factorsOf(Value mask) {
  if (auto both = mask.getDefiningOp<arith::AndIOp>())
    return {both.getLhs(), both.getRhs()};
  auto select = mask.getDefiningOp<arith::SelectOp>();
  if (select && matchPattern(select.getFalseValue(), m_Zero()))
    return {select.getCondition(), select.getTrueValue()};
  return {};
}

namespace {
/// The terms of a conjunction, each given by the lanes that are read of it. A
/// term that a select guards may be poison where an earlier term is false, so
/// it is combined after that one.
struct Conjunction {
  SmallVector<LaneRef> uniform;
  SmallVector<LaneRefs, 2> varying;

  void add(const ShapeOps &shapes, Value mask, ArrayRef<LaneId> lanes,
           int depth = 0, bool isGuarded = false);
};
} // namespace

void Conjunction::add(const ShapeOps &shapes, Value mask,
                      ArrayRef<LaneId> lanes, int depth, bool isGuarded) {
  constexpr int maxDepth = 6;
  // A scalar term is repeated for every lane, since a guarded one may have to
  // join the varying terms.
  LaneRefs refs = hasLanes(mask.getType())
                      ? shapes.resolve(refsTo(mask, lanes))
                      : LaneRefs(lanes.size(), shapes.resolve(refsTo(mask))[0]);
  Value source = refs.front().value;
  LaneList sourceLanes = lanesOfOneValue(refs);
  if (!sourceLanes.empty() && matchPattern(source, m_One()))
    return;
  SmallVector<Value, 2> factors = factorsOf(source);
  if (!sourceLanes.empty() && !factors.empty() && depth < maxDepth) {
    add(shapes, factors[0], sourceLanes, depth + 1, isGuarded);
    add(shapes, factors[1], sourceLanes, depth + 1,
        isGuarded || source.getDefiningOp<arith::SelectOp>());
  } else if (llvm::all_equal(refs) && (!isGuarded || varying.empty())) {
    uniform.push_back(refs.front());
  } else {
    varying.push_back(refs);
  }
}

/// `a and b`, where null is true, and `b` may be poison where `a` is false.
static Value both(PieceEmitter &emit, Value a, Value b) {
  if (!a || !b || a == b)
    return a ? a : b;
  return emit.select(a, b,
                     emit.constant(emit.builder().getZeroAttr(b.getType())));
}

Value PieceMask::asCondition(PieceEmitter &emit) const {
  return both(emit, uniform, varying);
}

Value PieceMask::asLanes(PieceEmitter &emit, size_t count) const {
  if (varying)
    return asCondition(emit);
  return emit.broadcast(
      uniform ? uniform : emit.constant(emit.builder().getBoolAttr(true)),
      count);
}

PieceMask maskOf(FlattenContext &context, Value mask, ArrayRef<LaneId> lanes) {
  PieceEmitter &emit = context.emit;
  PieceMask result;
  if (llvm::is_contained(lanes, hole))
    result.varying =
        emit.integers(emit.builder().getI1Type(),
                      llvm::map_to_vector(lanes, [](LaneId lane) -> int64_t {
                        return lane != hole;
                      }));
  if (!mask)
    return result;
  Conjunction terms;
  terms.add(context.shapes, mask, fillHoles(lanes));
  for (LaneRef term : terms.uniform)
    result.uniform =
        both(emit, result.uniform, context.assemble(context.locate(term)));
  for (const LaneRefs &term : terms.varying)
    result.varying =
        both(emit, result.varying, context.assemble(context.locate(term)));
  return result;
}

static Value either(PieceEmitter &emit, Value a, Value b) {
  return a && b ? emit.binary<arith::OrIOp>(a, b) : Value();
}

PieceMask anyMaskOf(FlattenContext &context, Value mask,
                    ArrayRef<LaneList> layers) {
  PieceEmitter &emit = context.emit;
  size_t count = layers.front().size();
  if (!mask) {
    LaneList filled(count, hole);
    for (const LaneList &layer : layers)
      for (auto [any, lane] : llvm::zip(filled, layer))
        any = std::max(any, lane);
    return maskOf(context, mask, filled);
  }
  PieceMask any = maskOf(context, mask, layers.front());
  for (const LaneList &layer : layers.drop_front()) {
    if (any.isFull())
      break;
    PieceMask next = maskOf(context, mask, layer);
    if (any.varying == next.varying)
      any.uniform = either(emit, any.uniform, next.uniform);
    else if (any.uniform == next.uniform)
      any.varying = either(emit, any.varying, next.varying);
    else {
      Value sofar = any.asLanes(emit, count);
      any = {{}, either(emit, sofar, next.asLanes(emit, count))};
    }
  }
  return any;
}

bool isUniform(FlattenContext &context, Value mask, ArrayRef<LaneId> lanes) {
  Conjunction terms;
  if (mask)
    terms.add(context.shapes, mask, lanes);
  return terms.varying.empty();
}

} // namespace multiramp::flatten
