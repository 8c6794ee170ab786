#include "passes/FlattenRamps/Prepare/Dots.h"

using namespace mlir;

namespace multiramp::flatten {

DotForm formOf(DotOp dot) {
  return {static_cast<int>(dot.getLhs().getType().getElementTypeBitWidth()),
          dot.getLhsUnsigned(), dot.getRhsUnsigned()};
}

static Value extended(OpBuilder &builder, Value narrow, bool isUnsigned,
                      Type element) {
  Type type = cast<VectorType>(narrow.getType()).clone(element);
  if (isUnsigned)
    return arith::ExtUIOp::create(builder, narrow.getLoc(), type, narrow);
  return arith::ExtSIOp::create(builder, narrow.getLoc(), type, narrow);
}

static Value expanded(OpBuilder &builder, DotOp dot) {
  Type element = dot.getType().getElementType();
  Value lhs = extended(builder, dot.getLhs(), dot.getLhsUnsigned(), element);
  Value rhs = extended(builder, dot.getRhs(), dot.getRhsUnsigned(), element);
  SmallVector<int64_t> shape(dot.getType().getShape());
  int64_t groupDim = dot.getDim() + 1;
  shape.insert(shape.begin() + groupDim, dot.getGroupSize());
  Value products = vector::ShapeCastOp::create(
      builder, dot.getLoc(), VectorType::get(shape, element),
      arith::MulIOp::create(builder, dot.getLoc(), lhs, rhs));
  return ReduceOp::create(builder, dot.getLoc(), vector::CombiningKind::ADD,
                          products, dot.getAcc(), ArrayRef(groupDim),
                          arith::FastMathFlags::none);
}

void fitDotToTarget(DotOp dot, const Machine &machine) {
  auto keeps = [&](DotForm form) {
    return dot.getType().getElementType().isInteger(32) &&
           llvm::is_contained(machine.dots, form) &&
           dot.getGroupSize() % form.groupSize() == 0;
  };
  DotForm form = formOf(dot);
  if (keeps(form))
    return;
  OpBuilder builder(dot);
  Value lhs = dot.getLhs(), rhs = dot.getRhs(), replacement;
  auto rebuild = [&](Value a, Value b, DotForm kept) {
    return DotOp::create(builder, dot.getLoc(), dot.getType(), a, b,
                         dot.getAcc(), dot.getDim(), kept.lhsUnsigned,
                         kept.rhsUnsigned);
  };
  DotForm swapped{form.bits, form.rhsUnsigned, form.lhsUnsigned};
  DotForm words{16, false, false};
  if (keeps(swapped)) {
    replacement = rebuild(rhs, lhs, swapped);
  } else if (form.bits < words.bits && keeps(words)) {
    lhs = extended(builder, lhs, form.lhsUnsigned, builder.getI16Type());
    rhs = extended(builder, rhs, form.rhsUnsigned, builder.getI16Type());
    replacement = rebuild(lhs, rhs, words);
  } else {
    replacement = expanded(builder, dot);
  }
  dot.replaceAllUsesWith(replacement);
  dot.erase();
}

} // namespace multiramp::flatten
