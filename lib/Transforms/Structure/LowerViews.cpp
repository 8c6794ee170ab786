#include "lib/Transforms/Structure/Structure.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

static void lowerReshape(memref::ReshapeOp reshape) {
  auto type = dyn_cast<MemRefType>(reshape.getType());
  if (!type)
    return;
  ImplicitLocOpBuilder b(reshape.getLoc(), reshape);
  auto readSize = [&](int64_t dim) -> OpFoldResult {
    if (!type.isDynamicDim(dim))
      return b.getIndexAttr(type.getDimSize(dim));
    Value position = arith::ConstantIndexOp::create(b, dim);
    Value size = memref::LoadOp::create(b, reshape.getShape(), position);
    return getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getIndexType(),
                                           size);
  };
  auto valueOf = [&](OpFoldResult number) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), number);
  };

  SmallVector<int64_t> known = type.getStridesAndOffset().first;
  SmallVector<OpFoldResult> sizes(type.getRank()), strides(type.getRank());
  Value stride = arith::ConstantIndexOp::create(b, 1);
  for (int64_t dim : llvm::reverse(llvm::seq(type.getRank()))) {
    sizes[dim] = readSize(dim);
    strides[dim] = ShapedType::isDynamic(known[dim])
                       ? OpFoldResult(stride)
                       : OpFoldResult(b.getIndexAttr(known[dim]));
    stride = b.createOrFold<arith::MulIOp>(valueOf(sizes[dim]), stride);
  }
  reshape.replaceAllUsesWith(
      memref::ReinterpretCastOp::create(b, type, reshape.getSource(),
                                        b.getIndexAttr(0), sizes, strides)
          .getResult());
  reshape.erase();
}

void multiramp::lowerViews(Operation *root) {
  root->walk([](Operation *op) {
    if (auto reshape = dyn_cast<memref::ReshapeOp>(op)) {
      lowerReshape(reshape);
    } else if (isa<memref::DistinctObjectsOp>(op)) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  });
}
