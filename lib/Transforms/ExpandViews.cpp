// Upstream's expand-strided-metadata patterns do not serve here. They give a
// collapsed group the stride of a dimension whose size is 1 at run time, crash
// on an expanded group with several dynamic sizes, and leave `transpose` alone.

#include "lib/Transforms/ExpandViews.h"

#include "lib/Transforms/Index.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// The operands of a `reinterpret_cast`. The offset and strides count elements.
struct StridedView {
  Value buffer;
  Index offset;
  SmallVector<Index> sizes, strides;
};

class ViewExpander {
public:
  explicit ViewExpander(Operation *op) : b(op->getLoc(), op) {}

  template <typename ViewOp>
  void replace(ViewOp op) {
    StridedView view = derive(op, describe(op->getOperand(0)));
    MemRefType type = op.getType();
    auto [staticStrides, staticOffset] = type.getStridesAndOffset();
    OpFoldResult offset = toOperands(view.offset, staticOffset).front();
    SmallVector<OpFoldResult> sizes = toOperands(view.sizes, type.getShape());
    SmallVector<OpFoldResult> strides = toOperands(view.strides, staticStrides);
    op->replaceAllUsesWith(memref::ReinterpretCastOp::create(
        b, type, view.buffer, offset, sizes, strides));
    op->erase();
  }

private:
  Index toIndex(OpFoldResult number) {
    if (auto value = dyn_cast<Value>(number))
      return {b, value};
    return *getConstantIntValue(number);
  }

  SmallVector<Index> toIndices(ArrayRef<OpFoldResult> numbers) {
    return llvm::map_to_vector(numbers,
                               [&](OpFoldResult n) { return toIndex(n); });
  }

  /// An operand is static exactly where the result's type is.
  SmallVector<OpFoldResult> toOperands(ArrayRef<Index> computed,
                                       ArrayRef<int64_t> stated) {
    SmallVector<OpFoldResult> operands;
    for (auto [index, number] : llvm::zip_equal(computed, stated))
      operands.push_back(ShapedType::isStatic(number)
                             ? OpFoldResult(b.getIndexAttr(number))
                             : index.getValue(b));
    return operands;
  }

  StridedView describe(Value memref) {
    auto read = [&](Value buffer, auto op) -> StridedView {
      return {buffer, toIndex(op.getConstifiedMixedOffset()),
              toIndices(op.getConstifiedMixedSizes()),
              toIndices(op.getConstifiedMixedStrides())};
    };
    if (auto cast = memref.getDefiningOp<memref::ReinterpretCastOp>())
      return read(cast.getSource(), cast);
    auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
    return read(metadata.getBaseBuffer(), metadata);
  }

  StridedView derive(memref::SubViewOp op, const StridedView &source) {
    StridedView view{source.buffer, source.offset};
    llvm::SmallBitVector dropped = op.getDroppedDims();
    for (auto [k, offset, size, step] : llvm::enumerate(
             op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides())) {
      view.offset = view.offset + toIndex(offset) * source.strides[k];
      if (dropped[k])
        continue;
      view.sizes.push_back(toIndex(size));
      view.strides.push_back(source.strides[k] * toIndex(step));
    }
    return view;
  }

  StridedView derive(memref::ExpandShapeOp op, const StridedView &source) {
    StridedView view{source.buffer, source.offset,
                     toIndices(op.getMixedOutputShape())};
    view.strides.assign(view.sizes.size(), 1);
    for (auto [group, stride] :
         llvm::zip_equal(op.getReassociationIndices(), source.strides)) {
      view.strides[group.back()] = stride;
      for (int64_t k : llvm::reverse(ArrayRef(group).drop_back()))
        view.strides[k] = view.strides[k + 1] * view.sizes[k + 1];
    }
    return view;
  }

  Index selectIfOne(const Index &size, const Index &ifOne,
                    const Index &otherwise) {
    if (size.isConstant())
      return size.is(1) ? ifOne : otherwise;
    Value isOne = compare(b, arith::CmpIPredicate::eq, size, 1);
    Value first = ifOne.getValue(b);
    Value second = otherwise.getValue(b);
    return {b, b.createOrFold<arith::SelectOp>(isOne, first, second)};
  }

  /// A group has the stride of its innermost dimension of several elements. The
  /// stride of a dimension of one element can be anything.
  StridedView derive(memref::CollapseShapeOp op, const StridedView &source) {
    StridedView view{source.buffer, source.offset};
    for (const ReassociationIndices &group : op.getReassociationIndices()) {
      Index size = source.sizes[group.front()];
      Index stride = source.strides[group.front()];
      for (int64_t k : llvm::drop_begin(group)) {
        size = size * source.sizes[k];
        stride = selectIfOne(source.sizes[k], stride, source.strides[k]);
      }
      view.sizes.push_back(size);
      view.strides.push_back(stride);
    }
    return view;
  }

  static StridedView derive(memref::TransposeOp op, const StridedView &source) {
    AffineMap order = op.getPermutation();
    return {source.buffer, source.offset,
            applyPermutationMap<Index>(order, source.sizes),
            applyPermutationMap<Index>(order, source.strides)};
  }

  ImplicitLocOpBuilder b;
};

} // namespace

void multiramp::expandViews(Operation *root) {
  // A view comes after its source, so a chain of views becomes one cast.
  root->walk([](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp,
              memref::TransposeOp>(
            [](auto view) { ViewExpander(view).replace(view); });
  });
}
