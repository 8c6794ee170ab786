// Creates the 1-D ops, each at the cursor of a block.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_PIECEEMITTER_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_PIECEEMITTER_H

#include "passes/FlattenRamps/Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

#include <map>

namespace multiramp::flatten {

/// Each block has a cursor: the op of it that the pass has reached. The pieces
/// of a value are emitted before the cursor of the block that defines it, even
/// when a nested block asks for them, so they dominate every later use.
///
/// Pure ops are shared: asking twice for the same one gives the same value.
/// Shuffle networks rely on this to reuse their stages.
class PieceEmitter {
  struct BlockState;

public:
  explicit PieceEmitter(mlir::MLIRContext *context);

  /// While it lives, ops are emitted in the block that holds `source`, with the
  /// location of `source`.
  class For {
  public:
    For(PieceEmitter &emitter, mlir::Operation *source);
    For(PieceEmitter &emitter, mlir::Value source);
    For(const For &) = delete;
    For &operator=(const For &) = delete;
    ~For();

  private:
    For(PieceEmitter &emitter, mlir::Block *block, mlir::Location loc);

    PieceEmitter &emitter;
    BlockState *outerScope;
    mlir::Location outerLoc;
  };

  void moveCursorTo(mlir::Operation *op);

  /// A builder at the cursor, for ops that are not shared.
  mlir::OpBuilder &builder();
  mlir::Location loc() const { return currentLoc; }

  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    return Op::create(builder(), currentLoc, std::forward<Args>(args)...);
  }

  mlir::Value constant(mlir::TypedAttr value);
  /// Integers of the given element type, wrapped to it; one gives a scalar.
  mlir::Value integers(mlir::Type element, llvm::ArrayRef<int64_t> values);
  mlir::Value index(int64_t value);
  mlir::Value broadcast(mlir::Value scalar, size_t count);
  mlir::Value extract(mlir::Value vector, LaneId lane);
  /// `mask` counts through `a` and then `b`, and may have holes.
  mlir::Value shuffle(mlir::Value a, mlir::Value b,
                      llvm::ArrayRef<LaneId> mask);
  mlir::Value compare(mlir::arith::CmpIPredicate predicate, mlir::Value lhs,
                      mlir::Value rhs);
  mlir::Value select(mlir::Value condition, mlir::Value ifTrue,
                     mlir::Value ifFalse);

  /// The integer op `Op`, folded if it can be.
  template <typename Op>
  mlir::Value binary(mlir::Value lhs, mlir::Value rhs) {
    return share(keyOf<Op>({}, {}, lhs, rhs), [&] {
      return builder().createOrFold<Op>(currentLoc, lhs, rhs);
    });
  }

  /// The cast `Op` to lanes of `element`.
  template <typename Op>
  mlir::Value cast(mlir::Type element, mlir::Value input) {
    mlir::Type type = pieceType(element, laneCount(input.getType()));
    return share(keyOf<Op>(type, {}, input), [&] {
      return builder().createOrFold<Op>(currentLoc, type, input);
    });
  }

  /// The value that `make` gave for `identity` in this block or one around it.
  mlir::Value once(const void *identity,
                   llvm::function_ref<mlir::Value()> make);

private:
  using Key = std::tuple<const void *, mlir::Type, mlir::Attribute, mlir::Value,
                         mlir::Value, mlir::Value>;

  struct BlockState {
    mlir::Operation *cursor = nullptr;
    BlockState *parent = nullptr;
    llvm::DenseMap<Key, mlir::Value> shared;
  };

  template <typename Op>
  static Key keyOf(mlir::Type type, mlir::Attribute attribute,
                   mlir::Value a = {}, mlir::Value b = {}, mlir::Value c = {}) {
    return {
        mlir::TypeID::get<Op>().getAsOpaquePointer(), type, attribute, a, b, c};
  }

  mlir::Value share(const Key &key, llvm::function_ref<mlir::Value()> make);
  BlockState &scopeOf(mlir::Block *block);

  std::map<mlir::Block *, BlockState> scopes;
  BlockState *current = nullptr;
  mlir::Location currentLoc;
  mlir::OpBuilder opBuilder;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_PIECEEMITTER_H
