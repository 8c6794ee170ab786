#include "passes/FlattenRamps/Masks.h"

#include "passes/FlattenRamps/Context.h"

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
/// The terms of a conjunction, each as the lanes that it is taken at. One that
/// a select guards may be poison where an earlier one is false, and stays after
/// it.
struct Conjunction {
  SmallVector<LaneRef> uniform;
  SmallVector<LaneRefs, 2> varying;

  void add(const ShapeOps &shapes, Value mask, ArrayRef<Lane> lanes,
           int depth = 0, bool isGuarded = false);
};
} // namespace

void Conjunction::add(const ShapeOps &shapes, Value mask, ArrayRef<Lane> lanes,
                      int depth, bool isGuarded) {
  constexpr int maxDepth = 6;
  // A scalar term is repeated for every lane, since a guarded one may have to
  // join the varying terms.
  LaneRefs refs = hasLanes(mask.getType())
                      ? shapes.resolve(refsTo(mask, lanes))
                      : LaneRefs(lanes.size(), shapes.resolve(refsTo(mask))[0]);
  Value source = refs.front().value;
  Lanes sourceLanes = lanesOfOneValue(refs);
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
static Value both(Emitter &emit, Value a, Value b) {
  if (!a || !b || a == b)
    return a ? a : b;
  return emit.select(a, b,
                     emit.constant(emit.builder().getZeroAttr(b.getType())));
}

Value Mask::asCondition(Emitter &emit) const {
  return both(emit, uniform, varying);
}

Value Mask::asLanes(Emitter &emit, size_t count) const {
  if (varying)
    return asCondition(emit);
  return emit.broadcast(
      uniform ? uniform : emit.constant(emit.builder().getBoolAttr(true)),
      count);
}

Mask maskOf(Context &context, Value mask, ArrayRef<Lane> lanes) {
  Emitter &emit = context.emit;
  Mask result;
  if (llvm::is_contained(lanes, hole))
    result.varying =
        emit.integers(emit.builder().getI1Type(),
                      llvm::map_to_vector(lanes, [](Lane lane) -> int64_t {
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

static Value either(Emitter &emit, Value a, Value b) {
  return a && b ? emit.binary<arith::OrIOp>(a, b) : Value();
}

Mask anyMaskOf(Context &context, Value mask, ArrayRef<Lanes> layers) {
  Emitter &emit = context.emit;
  size_t count = layers.front().size();
  if (!mask) {
    Lanes filled(count, hole);
    for (const Lanes &layer : layers)
      for (auto [any, lane] : llvm::zip(filled, layer))
        any = std::max(any, lane);
    return maskOf(context, mask, filled);
  }
  Mask any = maskOf(context, mask, layers.front());
  for (const Lanes &layer : layers.drop_front()) {
    if (any.isFull())
      break;
    Mask next = maskOf(context, mask, layer);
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

bool isUniform(Context &context, Value mask, ArrayRef<Lane> lanes) {
  Conjunction terms;
  if (mask)
    terms.add(context.shapes, mask, lanes);
  return terms.varying.empty();
}

} // namespace multiramp::flatten
