#include "passes/FlattenRamps/Emit/PieceEmitter.h"

#include "lib/IR/Elements.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace multiramp::flatten {

PieceEmitter::PieceEmitter(MLIRContext *context)
    : currentLoc(UnknownLoc::get(context)), opBuilder(context) {}

PieceEmitter::For::For(PieceEmitter &emitter, Block *block, Location loc)
    : emitter(emitter),
      outerScope(std::exchange(emitter.current, &emitter.scopeOf(block))),
      outerLoc(std::exchange(emitter.currentLoc, loc)) {}

PieceEmitter::For::For(PieceEmitter &emitter, Operation *source)
    : For(emitter, source->getBlock(), source->getLoc()) {}

PieceEmitter::For::For(PieceEmitter &emitter, Value source)
    : For(emitter, source.getParentBlock(), source.getLoc()) {}

PieceEmitter::For::~For() {
  emitter.current = outerScope;
  emitter.currentLoc = outerLoc;
}

PieceEmitter::BlockState &PieceEmitter::scopeOf(Block *block) {
  auto [entry, isNew] = scopes.try_emplace(block);
  BlockState &scope = entry->second;
  if (isNew) {
    scope.cursor = &block->back();
    Operation *owner = block->getParentOp();
    if (!owner->hasTrait<OpTrait::IsIsolatedFromAbove>())
      scope.parent = &scopeOf(owner->getBlock());
  }
  return scope;
}

void PieceEmitter::moveCursorTo(Operation *op) {
  scopeOf(op->getBlock()).cursor = op;
}

OpBuilder &PieceEmitter::builder() {
  opBuilder.setInsertionPoint(current->cursor);
  return opBuilder;
}

Value PieceEmitter::share(const Key &key, function_ref<Value()> make) {
  for (BlockState *scope = current; scope; scope = scope->parent)
    if (Value known = scope->shared.lookup(key))
      return known;
  Value made = make();
  return current->shared[key] = made;
}

Value PieceEmitter::once(const void *identity, function_ref<Value()> make) {
  return share({identity, {}, {}, {}, {}, {}}, make);
}

Value PieceEmitter::constant(TypedAttr value) {
  return share(keyOf<arith::ConstantOp>({}, value),
               [&]() -> Value { return create<arith::ConstantOp>(value); });
}

Value PieceEmitter::integers(Type element, ArrayRef<int64_t> values) {
  unsigned bits = elementBitWidth(element);
  auto wrapped = llvm::map_to_vector(values, [&](int64_t value) {
    return APInt(64, value, /*isSigned=*/true).sextOrTrunc(bits);
  });
  if (values.size() == 1)
    return constant(IntegerAttr::get(element, wrapped.front()));
  return constant(DenseElementsAttr::get(
      llvm::cast<VectorType>(pieceType(element, values.size())), wrapped));
}

Value PieceEmitter::index(int64_t value) {
  return constant(opBuilder.getIndexAttr(value));
}

Value PieceEmitter::broadcast(Value scalar, size_t count) {
  if (count == 1)
    return scalar;
  auto type = llvm::cast<VectorType>(pieceType(scalar.getType(), count));
  Attribute known;
  if (matchPattern(scalar, m_Constant(&known)) &&
      isa<IntegerAttr, FloatAttr>(known))
    return constant(DenseElementsAttr::get(type, known));
  return share(keyOf<vector::BroadcastOp>(type, {}, scalar), [&]() -> Value {
    return create<vector::BroadcastOp>(type, scalar);
  });
}

Value PieceEmitter::extract(Value vector, LaneId lane) {
  return share(
      keyOf<vector::ExtractOp>({}, opBuilder.getIndexAttr(lane), vector),
      [&]() -> Value { return create<vector::ExtractOp>(vector, lane); });
}

Value PieceEmitter::shuffle(Value a, Value b, ArrayRef<LaneId> mask) {
  static_assert(hole == vector::ShuffleOp::kPoisonIndex);
  DenseI64ArrayAttr indices =
      opBuilder.getDenseI64ArrayAttr(SmallVector<int64_t, 32>(mask));
  return share(keyOf<vector::ShuffleOp>({}, indices, a, b), [&]() -> Value {
    return create<vector::ShuffleOp>(pieceType(a.getType(), mask.size()), a, b,
                                     indices);
  });
}

Value PieceEmitter::compare(arith::CmpIPredicate predicate, Value lhs,
                            Value rhs) {
  Attribute kind = arith::CmpIPredicateAttr::get(lhs.getContext(), predicate);
  return share(keyOf<arith::CmpIOp>({}, kind, lhs, rhs), [&] {
    return builder().createOrFold<arith::CmpIOp>(currentLoc, predicate, lhs,
                                                 rhs);
  });
}

Value PieceEmitter::select(Value condition, Value ifTrue, Value ifFalse) {
  return share(keyOf<arith::SelectOp>({}, {}, condition, ifTrue, ifFalse),
               [&]() -> Value {
                 return create<arith::SelectOp>(condition, ifTrue, ifFalse);
               });
}

} // namespace multiramp::flatten
