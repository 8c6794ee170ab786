// The vector ops that touch no memory, of those that flatten-ramps leaves. Most
// only renumber lanes.

#include "codegen/SPIRV/KernelLowering.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::tospirv {

static ScalarList lowerLanes(KernelLowering &kernel, vector::BroadcastOp op) {
  ScalarList source = kernel.lanes(op.getSource());
  source.resize(op.getType().getNumElements(), source.front());
  return source;
}

static ScalarList lowerLanes(KernelLowering &kernel, vector::ShuffleOp op) {
  ScalarList source = kernel.bundle({op.getV1(), op.getV2()}).scalars;
  // Any lane will do for a poison one.
  return llvm::map_to_vector<4>(op.getMask(), [&](int64_t lane) {
    return source[std::max<int64_t>(lane, 0)];
  });
}

static Value isLane(KernelLowering &kernel, OpFoldResult position,
                    size_t lane) {
  Value index = kernel.index(position);
  return kernel.b.test<spirv::IEqualOp>(index, kernel.b.int64(lane));
}

static ScalarList lowerLanes(KernelLowering &kernel, vector::ExtractOp op) {
  ScalarList source = kernel.lanes(op.getSource());
  if (op.getStaticPosition().empty())
    return source;
  Value result = source.front();
  for (size_t lane : llvm::seq<size_t>(1, source.size()))
    result = kernel.b.select(isLane(kernel, op.getMixedPosition()[0], lane),
                             source[lane], result);
  return {result};
}

static ScalarList lowerLanes(KernelLowering &kernel, vector::InsertOp op) {
  ScalarList inserted = kernel.lanes(op.getValueToStore());
  if (op.getStaticPosition().empty())
    return inserted;
  ScalarList result = kernel.lanes(op.getDest());
  for (auto [lane, value] : llvm::enumerate(result))
    value = kernel.b.select(isLane(kernel, op.getMixedPosition()[0], lane),
                            inserted.front(), value);
  return result;
}

static ScalarList lanesBelow(SpirvBuilder &b, VectorType type, Value bound) {
  return llvm::map_to_vector<4>(
      llvm::seq(type.getNumElements()), [&](int64_t lane) {
        return b.test<spirv::SLessThanOp>(b.int64(lane), bound);
      });
}

static ScalarList lowerLanes(KernelLowering &kernel, vector::CreateMaskOp op) {
  return lanesBelow(kernel.b, op.getType(), kernel.scalar(op.getOperand(0)));
}

static ScalarList lowerLanes(KernelLowering &kernel,
                             vector::ConstantMaskOp op) {
  return lanesBelow(kernel.b, op.getType(),
                    kernel.b.int64(op.getMaskDimSizes()[0]));
}

static ScalarList lowerLanes(KernelLowering &kernel, vector::ReductionOp op) {
  ScalarList terms = kernel.lanes(op.getVector());
  if (op.getAcc())
    terms.insert(terms.begin(), kernel.scalar(op.getAcc()));
  else if (op.getKind() == vector::CombiningKind::ADD)
    terms.insert(terms.begin(),
                 elementConstant(kernel.b, kernel.b.getZeroAttr(op.getType())));
  auto step = [&](OpBuilder &builder, Value x, Value y) {
    return vector::makeArithReduction(builder, op.getLoc(), op.getKind(), x, y,
                                      op.getFastmathAttr());
  };
  Value result = terms.front();
  for (Value term : llvm::drop_begin(terms))
    result = kernel.combine(result, term, op.getType(), step);
  return {result};
}

/// Lane 0 is in the lowest bits, as in memory.
static ScalarList lowerLanes(KernelLowering &kernel, vector::BitCastOp op) {
  SpirvBuilder &b = kernel.b;
  Type from = op.getSourceVectorType().getElementType();
  Type to = op.getResultVectorType().getElementType();
  auto bitsType = [&](Type element) -> IntegerType {
    return b.getIntegerType(
        element.isInteger(1) ? 1 : 8 * elementByteSize(element));
  };
  ScalarList source = kernel.lanes(op.getSource()), result;
  for (Value &lane : source)
    if (!from.isInteger(1))
      lane = toMemory(b, lane, from, bitsType(from));

  unsigned fromWidth = bitsType(from).getWidth(),
           toWidth = bitsType(to).getWidth();
  for (size_t bit = 0; bit < source.size() * fromWidth; bit += toWidth) {
    Value bits = source[bit / fromWidth];
    if (bit % fromWidth != 0)
      bits = b.shiftRight(bits, bit % fromWidth);
    bits = b.resize(bits, bitsType(to));
    for (unsigned done = fromWidth; done < toWidth; done += fromWidth) {
      Value more = b.resize(source[(bit + done) / fromWidth], bitsType(to));
      bits = b.bitOr(bits, b.shiftLeft(more, done));
    }
    Value lane = toWidth == 1 ? bits : fromMemory(b, bits, to);
    result.push_back(isa<FloatType>(to) ? b.hide(lane) : lane);
  }
  return result;
}

bool lowerVectorOp(KernelLowering &kernel, Operation *op) {
  ScalarList lanes =
      llvm::TypeSwitch<Operation *, ScalarList>(op)
          .Case<vector::BroadcastOp, vector::ShuffleOp, vector::ExtractOp,
                vector::InsertOp, vector::CreateMaskOp, vector::ConstantMaskOp,
                vector::ReductionOp, vector::BitCastOp>(
              [&](auto op) { return lowerLanes(kernel, op); })
          .Case<vector::FromElementsOp, vector::ToElementsOp,
                vector::ShapeCastOp>([&](Operation *) {
            return kernel.bundle(op->getOperands()).scalars;
          })
          .Default(ScalarList());
  if (lanes.empty())
    return false;
  kernel.define(op->getResults(),
                FlatValues{lanes, SmallVector<Backing>(op->getNumResults())});
  return true;
}

} // namespace multiramp::tospirv
