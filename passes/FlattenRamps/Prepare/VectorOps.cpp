// Rewrites upstream's vector ops in terms of the few that the pass handles.

#include "passes/FlattenRamps/Prepare/Prepare.h"

#include "lib/IR/Combiners.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::flatten {

/// Replaces an extract from or an insert into `whole` at a run-time position by
/// a choice among those at every constant one. `at` builds the op at a constant
/// position.
static void
choosePosition(Operation *op, Value whole, ArrayRef<OpFoldResult> position,
               function_ref<Value(OpBuilder &, ArrayRef<OpFoldResult>)> at) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  SmallVector<OpFoldResult> fixed(position);
  auto choose = [&](auto &self, size_t dim) -> Value {
    if (dim == position.size())
      return at(builder, fixed);
    auto wanted = dyn_cast<Value>(position[dim]);
    if (!wanted)
      return self(self, dim + 1);
    Value chosen;
    for (int64_t each = 0; each < shapeOf(whole.getType())[dim]; ++each) {
      fixed[dim] = builder.getIndexAttr(each);
      Value candidate = self(self, dim + 1);
      Value matches = arith::CmpIOp::create(
          builder, loc, arith::CmpIPredicate::eq, wanted,
          arith::ConstantIndexOp::create(builder, loc, each));
      chosen = chosen ? arith::SelectOp::create(builder, loc, matches,
                                                candidate, chosen)
                      : candidate;
    }
    return chosen;
  };
  op->getResult(0).replaceAllUsesWith(choose(choose, 0));
  op->erase();
}

/// Whether a run-time position in `type` is more than a back end can take.
static bool exceedsOnePiece(VectorType type, const Machine &machine) {
  return hasLanes(type) && (type.getRank() > 1 ||
                            type.getNumElements() > widestLanes(machine, type));
}

static void fixPosition(vector::ExtractOp op, const Machine &machine) {
  if (op.hasDynamicPosition() &&
      exceedsOnePiece(op.getSourceVectorType(), machine))
    choosePosition(op, op.getSource(), op.getMixedPosition(),
                   [&](OpBuilder &builder, ArrayRef<OpFoldResult> at) {
                     return vector::ExtractOp::create(builder, op.getLoc(),
                                                      op.getSource(), at);
                   });
}

static void fixPosition(vector::InsertOp op, const Machine &machine) {
  if (op.hasDynamicPosition() && exceedsOnePiece(op.getType(), machine))
    choosePosition(op, op.getDest(), op.getMixedPosition(),
                   [&](OpBuilder &builder, ArrayRef<OpFoldResult> at) {
                     return vector::InsertOp::create(builder, op.getLoc(),
                                                     op.getValueToStore(),
                                                     op.getDest(), at);
                   });
}

void expandLookup(LookupOp lookup) {
  IRRewriter rewriter(lookup);
  Location loc = lookup.getLoc();
  Value table = lookup.getTable(), indices = lookup.getIndices();
  auto splat = [&](int64_t number) -> Value {
    APInt bits(lookup.getType().getElementTypeBitWidth(), number);
    return arith::ConstantOp::create(
        rewriter, loc, DenseElementsAttr::get(lookup.getType(), bits));
  };
  SmallVector<Value> choices;
  for (int64_t lane : llvm::seq(laneCount(table.getType())))
    choices.push_back(vector::BroadcastOp::create(
        rewriter, loc, lookup.getType(),
        vector::ExtractOp::create(rewriter, loc, table, lane)));
  // Each bit of the indices, from the lowest up, halves the choices.
  for (int64_t bit = 1; choices.size() > 1; bit *= 2) {
    Value masked = arith::AndIOp::create(rewriter, loc, indices, splat(bit));
    Value isEven = arith::CmpIOp::create(
        rewriter, loc, arith::CmpIPredicate::eq, masked, splat(0));
    for (size_t pair = 0; 2 * pair < choices.size(); ++pair)
      choices[pair] = arith::SelectOp::create(
          rewriter, loc, isEven, choices[2 * pair], choices[2 * pair + 1]);
    choices.truncate(choices.size() / 2);
  }
  rewriter.replaceOp(lookup, choices);
}

/// The mask of the lanes whose coordinates are all below `bounds`.
static Value boxMask(OpBuilder &builder, Location loc, VectorType type,
                     ArrayRef<OpFoldResult> bounds) {
  Value mask;
  for (auto [dim, bound] : llvm::enumerate(bounds)) {
    SmallVector<int64_t> line(type.getRank(), 1);
    line[dim] = type.getDimSize(dim);
    SmallVector<OpFoldResult> strides(line.size(), builder.getIndexAttr(1));
    Value coordinates = RampOp::create(
        builder, loc, line, arith::ConstantIndexOp::create(builder, loc, 0),
        strides);
    Value limit = vector::BroadcastOp::create(
        builder, loc, coordinates.getType(),
        getValueOrCreateConstantIndexOp(builder, loc, bound));
    Value inside = vector::BroadcastOp::create(
        builder, loc, type,
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::slt,
                              coordinates, limit));
    mask = mask ? arith::AndIOp::create(builder, loc, mask, inside) : inside;
  }
  return mask;
}

/// The replacement of an upstream op that other ops can express, or null.
static Value generalize(OpBuilder &builder, Operation *op) {
  if (isa<vector::MaskOp>(op->getParentOp()))
    return {};
  Location loc = op->getLoc();
  // A piece may be a scalar, which `vector.fma` does not take.
  if (auto fma = dyn_cast<vector::FMAOp>(op))
    return math::FmaOp::create(builder, loc, fma.getLhs(), fma.getRhs(),
                               fma.getAcc());
  auto isPlain = [](Type type) {
    return !isa<VectorType>(type) || (hasLanes(type) && !shapeOf(type).empty());
  };
  if (!llvm::all_of(op->getOperandTypes(), isPlain) ||
      !llvm::all_of(op->getResultTypes(), isPlain))
    return {};
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](vector::CreateMaskOp mask) {
        return boxMask(builder, loc, mask.getType(),
                       getAsOpFoldResult(mask->getOperands()));
      })
      .Case([&](vector::ConstantMaskOp mask) {
        return boxMask(
            builder, loc, mask.getType(),
            getAsIndexOpFoldResult(op->getContext(), mask.getMaskDimSizes()));
      })
      .Case([&](vector::MultiDimReductionOp reduce) -> Value {
        SmallVector<int64_t> dims(reduce.getReductionDims());
        llvm::sort(dims);
        dims.erase(llvm::unique(dims), dims.end());
        if (dims.empty())
          return createCombiner(builder, loc, reduce.getKind(), reduce.getAcc(),
                                reduce.getSource(), {});
        return ReduceOp::create(builder, loc, reduce.getKind(),
                                reduce.getSource(), reduce.getAcc(), dims,
                                arith::FastMathFlags::none);
      })
      .Default(Value());
}

void generalizeVectorOp(Operation *op, const Machine &machine) {
  if (auto extract = dyn_cast<vector::ExtractOp>(op))
    return fixPosition(extract, machine);
  if (auto insert = dyn_cast<vector::InsertOp>(op))
    return fixPosition(insert, machine);
  IRRewriter rewriter(op);
  if (Value general = generalize(rewriter, op))
    rewriter.replaceOp(op, general);
}

} // namespace multiramp::flatten
