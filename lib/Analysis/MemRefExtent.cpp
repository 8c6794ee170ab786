#include "lib/Analysis/MemRefExtent.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

template <typename Op>
static Value apply(ImplicitLocOpBuilder &b, OpFoldResult lhs,
                   OpFoldResult rhs) {
  Value left = getValueOrCreateConstantIndexOp(b, b.getLoc(), lhs);
  Value right = getValueOrCreateConstantIndexOp(b, b.getLoc(), rhs);
  return b.createOrFold<Op>(left, right);
}

MemRefExtent MemRefExtent::build(ImplicitLocOpBuilder &b, Value memref) {
  using namespace arith;
  Value zero = ConstantIndexOp::create(b, 0);
  Value one = ConstantIndexOp::create(b, 1);
  if (cast<MemRefType>(memref.getType()).getLayout().isIdentity()) {
    Value count = one;
    for (OpFoldResult size : memref::getMixedSizes(b, b.getLoc(), memref))
      count = apply<MulIOp>(b, count, size);
    return {zero, zero, count};
  }

  auto layout = memref::ExtractStridedMetadataOp::create(b, memref);
  Value least = zero, most = zero, isOccupied = one;
  for (auto [size, stride] : llvm::zip(layout.getConstifiedMixedSizes(),
                                       layout.getConstifiedMixedStrides())) {
    Value last = apply<MaxSIOp>(b, apply<SubIOp>(b, size, one), zero);
    Value end = apply<MulIOp>(b, last, stride);
    if (getConstantIntValue(stride).value_or(-1) < 0)
      least = apply<AddIOp>(b, least, apply<MinSIOp>(b, end, zero));
    most = apply<AddIOp>(b, most, apply<MaxSIOp>(b, end, zero));
    isOccupied = apply<MinSIOp>(b, isOccupied, size);
  }
  Value count = apply<AddIOp>(b, apply<SubIOp>(b, most, least), one);
  count = apply<MulIOp>(b, count, isOccupied);
  return {getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                          layout.getConstifiedMixedOffset()),
          least, count};
}
