// The checks of accesses and views.
//
// A subscript is compared with its size. That is enough for a buffer, but a
// view may claim any sizes, so an access through one is also held to the bytes
// of the buffer behind it. Where control flow hides that buffer, the whole view
// is held to it first.

#include "passes/InsertChecks/Accesses/Checker.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/MemRefExtent.h"
#include "lib/Analysis/TouchedElements.h"
#include "lib/IR/Elements.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;
using arith::CmpIPredicate;

namespace {

class MemoryChecker : public Checker {
public:
  using Checker::Checker;

  void check(const TouchedElements &touched) {
    mask = touched.mask;
    if (touched.spread == TouchedElements::Spread::None)
      for (auto [dim, subscript] : llvm::enumerate(touched.subscripts))
        requireBelow(subscript, sizeOf(touched.memref, dim),
                     "is out of bounds: subscript " + Twine(dim) +
                         " is {}, and the size is {}");
    if (touched.spread != TouchedElements::Spread::None ||
        isView(touched.memref))
      requireInBuffer(touched.memref, distanceOf(touched));
  }

  void check(memref::SubViewOp view) {
    for (auto [dim, offset, size, stride] :
         llvm::enumerate(view.getMixedOffsets(), view.getMixedSizes(),
                         view.getMixedStrides())) {
      Value first = valueOf(offset), count = valueOf(size);
      Value steps = add(count, index(-1));
      Value last = add(first, multiply(steps, valueOf(stride)));
      Value limit = sizeOf(view.getSource(), dim);
      requireSizes(count);
      Value isEmpty = compare(CmpIPredicate::eq, count, index(0));
      require(apply<arith::OrIOp>(
                  isEmpty, compare(CmpIPredicate::ult,
                                   apply<arith::MaxUIOp>(first, last), limit)),
              "is out of bounds: it spans {} to {}, and the size is {}",
              {first, last, limit});
    }
  }

  void check(memref::CastOp cast) {
    for (auto [dim, size] : llvm::enumerate(cast.getType().getShape()))
      if (ShapedType::isStatic(size))
        requireSize(cast.getSource(), dim, index(size),
                    "has a size of {} where its type says {}");
  }

  void check(memref::CopyOp copy) {
    for (int64_t dim : llvm::seq(copy.getSource().getType().getRank()))
      requireSize(copy.getSource(), dim, sizeOf(copy.getTarget(), dim),
                  "copies a size of {} to a size of {}");
    checkWholeViews(copy->getOperands());
  }

  void check(memref::DimOp dim) {
    auto type = cast<MemRefType>(dim.getSource().getType());
    requireBelow(dim.getIndex(), index(type.getRank()),
                 "asks for dimension {} of a memref of rank {}");
  }

  void requireSizes(ValueRange sizes) {
    for (Value size : sizes)
      require(compare(CmpIPredicate::sge, size, index(0)), "has a size of {}",
              size);
  }

  void checkWholeViews(ValueRange values) {
    for (Value view : values) {
      if (!isView(view))
        continue;
      MemRefExtent extent = MemRefExtent::build(*this, view);
      mask = compare(CmpIPredicate::ne, extent.count, index(0));
      requireInBuffer(view, extent.first);
      requireInBuffer(view, add(extent.first, add(extent.count, index(-1))));
      mask = nullptr;
    }
  }

private:
  static bool isView(Value value) {
    return isa<MemRefType>(value.getType()) && underlyingBuffer(value) != value;
  }

  Value add(Value lhs, Value rhs) { return apply<arith::AddIOp>(lhs, rhs); }
  Value multiply(Value lhs, Value rhs) {
    return apply<arith::MulIOp>(lhs, rhs);
  }
  Value valueOf(OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(*this, getLoc(), value);
  }

  /// A negative size, which a view may claim, holds nothing.
  Value sizeOf(Value memref, int64_t dim) {
    Value size = createOrFold<memref::DimOp>(memref, dim);
    return isView(memref) ? apply<arith::MaxSIOp>(size, index(0)) : size;
  }

  Value bytesOf(Value memref, Value elements) {
    return multiply(elements, index(elementByteSize(memref.getType())));
  }

  /// Of the element that lies `distance` after `memref[0, ..., 0]`.
  Value addressOf(Value memref, Value distance) {
    Value offset =
        memref::ExtractStridedMetadataOp::create(*this, memref).getOffset();
    Value base = memref::ExtractAlignedPointerAsIndexOp::create(*this, memref);
    return add(base, bytesOf(memref, add(offset, distance)));
  }

  /// In elements, from `memref[0, ..., 0]` to each lane.
  Value distanceOf(const TouchedElements &touched) {
    ValueRange strides =
        memref::ExtractStridedMetadataOp::create(*this, touched.memref)
            .getStrides();
    Value distance = index(0);
    for (auto [subscript, stride] :
         llvm::zip_equal(touched.subscripts, strides))
      distance = add(distance, multiply(subscript, stride));
    if (touched.spread == TouchedElements::Spread::Distances)
      return add(distance, toIndex(touched.distances));
    if (touched.spread == TouchedElements::Spread::None ||
        touched.lanes.empty())
      return distance;
    SmallVector<OpFoldResult> steps(touched.lanes.size(), getIndexAttr(1));
    for (size_t back = 2; back <= std::min(steps.size(), strides.size());
         ++back)
      steps[steps.size() - back] = strides[strides.size() - back];
    return RampOp::create(*this, touched.lanes, distance, steps);
  }

  void requireInBuffer(Value memref, Value distance) {
    Value buffer = underlyingBuffer(memref);
    MemRefExtent extent = MemRefExtent::build(*this, buffer);
    Value bytes = bytesOf(buffer, extent.count);
    Value address = addressOf(memref, distance);
    Value byte = apply<arith::SubIOp>(address, addressOf(buffer, extent.first));
    Value lastByte = add(byte, index(elementByteSize(memref.getType()) - 1));
    requireBelow(
        apply<arith::MaxUIOp>(byte, lastByte), bytes,
        "is out of bounds: it touches byte {} of a buffer of {} bytes");
  }

  /// For each active lane, and without sign.
  void requireBelow(Value lanes, Value limit, const Twine &complaint) {
    if (mask) {
      lanes = spreadLike(lanes, mask);
      lanes = arith::SelectOp::create(*this, mask, lanes,
                                      spreadLike(index(0), mask));
    }
    Value worst = largest(lanes);
    Value holds = compare(CmpIPredicate::ult, worst, limit);
    if (mask) {
      Value isAnyActive = largest(mask);
      holds = arith::SelectOp::create(*this, isAnyActive, holds,
                                      constant(getI1Type(), -1));
    }
    require(holds, complaint, {worst, limit});
  }

  void requireSize(Value memref, int64_t dim, Value wanted,
                   StringRef complaint) {
    Value size = sizeOf(memref, dim);
    require(compare(CmpIPredicate::eq, size, wanted), complaint,
            {size, wanted});
  }

  /// The active lanes, or null for all.
  Value mask;
};

} // namespace

static bool hasUnknownLayout(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref ? !memref.isStrided() ||
                      !memref.getElementType().isIntOrIndexOrFloat()
                : isa<UnrankedMemRefType>(type);
}

LogicalResult checks::checkMemory(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), hasUnknownLayout) ||
      llvm::any_of(op->getResultTypes(), hasUnknownLayout))
    return op->emitOpError("can be checked only on strided memrefs of numbers");
  MemoryChecker checker(op);
  if (std::optional<TouchedElements> touched = TouchedElements::of(op))
    checker.check(*touched);
  TypeSwitch<Operation *>(op)
      .Case<memref::SubViewOp, memref::CastOp, memref::CopyOp, memref::DimOp>(
          [&](auto typed) { checker.check(typed); })
      .Case<memref::AllocOp, memref::AllocaOp>(
          [&](auto buffer) { checker.requireSizes(buffer.getDynamicSizes()); })
      .Case<arith::SelectOp, gpu::LaunchFuncOp, scf::ForOp, scf::WhileOp,
            RegionBranchTerminatorOpInterface>(
          [&](auto) { checker.checkWholeViews(op->getOperands()); });
  return success();
}
