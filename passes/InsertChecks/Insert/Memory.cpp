// The checks of accesses and views.
//
// A subscript is compared with its size. That is enough for a buffer and its
// subviews. A `reinterpret_cast` or a `memref.view` may claim any sizes, so an
// access through one is also held to the buffer behind it. Where control flow
// hides that buffer, the whole view is held to it first.

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/IndexAnalysis.h"
#include "lib/Analysis/TouchedElements.h"
#include "lib/IR/Elements.h"
#include "lib/Transforms/ControlFlow.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"
#include "passes/InsertChecks/Insert/Checker.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;
using arith::CmpIPredicate;

namespace {

/// What follows "is out of bounds: " in a message.
struct BoundsText {
  /// Takes a subscript and the size.
  std::string ofOne;
  /// Takes the size, and the least and the greatest subscript.
  std::string ofRange;
};

class MemoryChecker : public Checker {
public:
  MemoryChecker(Operation *op, Obligations &obligations, Layouts &layouts,
                IndexAnalysis &analysis)
      : Checker(op, obligations), layouts(layouts), analysis(analysis) {}

  void check(const TouchedElements &touched) {
    mask = touched.mask;
    bool spreads = touched.spread != TouchedElements::Spread::None;
    if (!spreads)
      for (auto [dim, subscript] : llvm::enumerate(touched.subscripts))
        requireSubscript(touched.memref, dim, subscript);
    if (spreads || layouts.mayOverhang(touched.memref))
      requireInBuffer(touched.memref, distanceOf(touched));
  }

  void check(AsyncCopyOp copy) {
    auto count = static_cast<int64_t>(copy.getCount());
    checkRun(copy.getSource(), copy.getIndices(), count);
    checkRun(copy.getTarget(), copy.getIndex(), count);
  }

  /// A work-item that fails must still take part, so it reads the first row.
  void check(LoadFragmentsOp load) {
    using enum arith::CmpIPredicate;
    Value row = load.getIndex();
    int64_t length = 16 / elementByteSize(load.getType());
    int64_t rows = load.getMemref().getType().getNumElements() / length;
    Value excess = apply<arith::AndIOp>(row, index(length - 1));
    Value isAligned = compare(eq, excess, index(0));
    Value holds = apply<arith::AndIOp>(isAligned,
                                       compare(ult, row, index(rows * length)));
    require(holds,
            "has a row at index {}, which is out of bounds or not "
            "aligned to 16 bytes",
            row);
    load.getIndexMutable().assign(
        createOrFold<arith::SelectOp>(holds, row, index(0)));
  }

  /// `count` elements along the last dimension.
  void checkRun(Value memref, ValueRange first, int64_t count) {
    TouchedElements touched = {cast<TypedValue<MemRefType>>(memref), first};
    check(touched);
    touched.subscripts.back() = add(first.back(), index(count - 1));
    check(touched);
  }

  void check(memref::SubViewOp view) {
    for (auto [dim, offset, size, stride] :
         llvm::enumerate(view.getMixedOffsets(), view.getMixedSizes(),
                         view.getMixedStrides())) {
      Value first = valueOf(offset), step = valueOf(stride);
      forEach(valueOf(size), [&, dim = dim](Value k) {
        requireSubscript(view.getSource(), dim, add(first, multiply(k, step)));
      });
    }
    requireSizes(view.getSizes());
  }

  void check(memref::CastOp cast) {
    Value source = cast.getSource();
    auto type = llvm::cast<MemRefType>(cast.getType());
    ValueList sizes = layouts.sizesOf(source);
    for (auto [size, stated] : llvm::zip_equal(sizes, type.getShape()))
      requireStated(size, stated, "a size");
    if (llvm::cast<MemRefType>(source.getType()).getLayout().isIdentity() &&
        type.getLayout().isIdentity())
      return;
    // A stride that no subscript is ever multiplied by may be anything.
    Placement place = layouts.placementOf(source);
    auto [strides, offset] = type.getStridesAndOffset();
    ValueList dense(sizes.size(), index(1));
    for (size_t k = sizes.size(); k-- > 1;)
      dense[k - 1] = multiply(dense[k], sizes[k]);
    Value empty = isEmpty(sizes);
    for (auto [k, stride] : llvm::enumerate(place.strides)) {
      Value excuse = either(empty, equals(sizes[k], index(1)));
      if (type.getLayout().isIdentity())
        requireEqual(stride, dense[k], "a stride", excuse);
      else
        requireStated(stride, strides[k], "a stride", excuse);
    }
    requireStated(place.offset, offset, "an offset", empty);
  }

  void check(memref::ExpandShapeOp view) {
    requireSizes(view.getOutputShape());
    ValueList sizes = layouts.sizesOf(view);
    for (auto [group, whole] : llvm::zip_equal(
             view.getReassociationIndices(), layouts.sizesOf(view.getSrc()))) {
      Value product = sizes[group.front()];
      for (int64_t k : llvm::drop_begin(group)) {
        Value divisor = apply<arith::MaxUIOp>(sizes[k], index(1));
        require(compare(CmpIPredicate::ule, product,
                        apply<arith::DivUIOp>(index(INT64_MAX), divisor)),
                "has sizes whose product overflows");
        product = multiply(product, sizes[k]);
      }
      require(equals(product, whole), "makes {} elements out of {}",
              {product, whole});
    }
  }

  void check(memref::CollapseShapeOp view) {
    if (view.getSrcType().getLayout().isIdentity())
      return;
    ValueList sizes = layouts.sizesOf(view.getSrc());
    ValueList strides = layouts.placementOf(view.getSrc()).strides;
    Value empty = isEmpty(sizes);
    for (auto [group, collapsed] :
         llvm::zip_equal(view.getReassociationIndices(),
                         layouts.placementOf(view).strides)) {
      Value expected = collapsed;
      for (int64_t k : llvm::reverse(group)) {
        Value excuse = either(empty, equals(sizes[k], index(1)));
        require(either(excuse, equals(strides[k], expected)),
                "collapses dimensions that are not contiguous");
        expected = multiply(expected, sizes[k]);
      }
    }
  }

  void check(memref::CopyOp copy) {
    ValueList sizes = layouts.sizesOf(copy.getSource());
    for (auto [from, to] :
         llvm::zip_equal(sizes, layouts.sizesOf(copy.getTarget())))
      require(equals(from, to),
              "copies a size of {} to a size of {}, from " +
                  describeArray(copy.getSource()) + " to " +
                  describeArray(copy.getTarget()),
              {from, to});
    checkWholeViews(copy->getOperands());
  }

  void check(memref::DimOp dim) {
    Value rank = index(cast<MemRefType>(dim.getSource().getType()).getRank());
    require(compare(CmpIPredicate::ult, dim.getIndex(), rank),
            "asks for dimension {} of a memref of rank {}",
            {dim.getIndex(), rank});
  }

  void requireSizes(ValueRange sizes) {
    for (Value size : sizes)
      require(compare(CmpIPredicate::sge, size, index(0)), "has a size of {}",
              size);
  }

  void checkWholeViews(ValueRange values) {
    for (Value view : values)
      if (layouts.mayOverhang(view)) {
        ValueList sizes = layouts.sizesOf(view);
        ValueList strides = layouts.placementOf(view).strides;
        checkElements(view, sizes, strides, index(0));
      }
  }

private:
  Value add(Value lhs, Value rhs) { return apply<arith::AddIOp>(lhs, rhs); }
  Value multiply(Value lhs, Value rhs) {
    return apply<arith::MulIOp>(lhs, rhs);
  }
  Value either(Value lhs, Value rhs) { return apply<arith::OrIOp>(lhs, rhs); }
  Value equals(Value lhs, Value rhs) {
    return compare(CmpIPredicate::eq, lhs, rhs);
  }
  Value valueOf(OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(*this, getLoc(), value);
  }
  Value isEmpty(ValueRange sizes) {
    Value empty = constant(getI1Type(), 0);
    for (Value size : sizes)
      empty = either(empty, equals(size, index(0)));
    return empty;
  }

  void checkElements(Value view, ValueRange sizes, ValueRange strides,
                     Value distance) {
    if (sizes.empty())
      return requireInBuffer(view, distance);
    forEach(sizes.front(), [&](Value k) {
      checkElements(view, sizes.drop_front(), strides.drop_front(),
                    add(distance, multiply(k, strides.front())));
    });
  }

  /// In elements, from `memref[0, ..., 0]` to each lane.
  Value distanceOf(const TouchedElements &touched) {
    ValueList strides = layouts.placementOf(touched.memref).strides;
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

  void requireSubscript(Value memref, size_t dim, Value lanes) {
    std::string name = describeArray(memref), number = std::to_string(dim);
    requireBelow(
        lanes, layouts.sizesOf(memref)[dim],
        {"subscript " + number + " is {}, and the size is {}, in " + name,
         name + " has size {} in dimension " + number +
             ", but the call needs indices {} to {}"});
  }

  void requireInBuffer(Value memref, Value distance) {
    Placement place = layouts.placementOf(memref);
    std::string name = describeArray(place.buffer);
    Value element = add(distance, place.offset);
    if (!place.shift)
      return requireBelow(
          apply<arith::SubIOp>(element, place.first), place.count,
          {"it touches element {} of the {} that " + name + " spans",
           name + " spans {} elements, but the call needs indices {} to {}"});
    int64_t bytes = elementByteSize(memref.getType());
    Value byte = apply<arith::SubIOp>(
        add(multiply(element, index(bytes)), place.shift), place.first);
    for (int64_t end : {int64_t{0}, bytes - 1})
      requireBelow(
          add(byte, index(end)), place.count,
          {"it touches byte {} of the {} that " + name + " spans",
           name + " spans {} bytes, but the call needs bytes {} to {}"});
  }

  /// For each active lane, and without sign.
  void requireBelow(Value lanes, Value limit, const BoundsText &text) {
    constexpr StringLiteral start = "is out of bounds: ";
    if (!mask && !isa<VectorType>(lanes.getType())) {
      if (Obligation *check = require(compare(CmpIPredicate::ult, lanes, limit),
                                      start + text.ofOne, {lanes, limit})) {
        check->kind = Obligation::Subscript;
        check->rangeMessage = toMessage(start + text.ofRange);
      }
      return;
    }
    if (!mask && requireRampBelow(lanes, limit, text))
      return;
    Value no = constant(getI1Type(), 0);
    if (mask)
      lanes = spreadLike(lanes, mask);
    Value fails = compare(CmpIPredicate::uge, lanes, limit);
    if (mask)
      fails = arith::SelectOp::create(*this, mask, fails, spreadLike(no, mask));
    emitIf(*this, largest(fails), [&] {
      Value failing = arith::SelectOp::create(*this, fails, lanes,
                                              spreadLike(index(0), lanes));
      require(no, start + text.ofOne, {largest(failing), limit});
    });
  }

  /// Scalar checks, which can leave their loops. False if the lanes are no
  /// ramp.
  bool requireRampBelow(Value lanes, Value limit, const BoundsText &text) {
    FailureOr<LaneIndex> known = analysis.lanes(lanes);
    if (failed(known))
      return false;
    const MultiRamp &ramp = known->ramp();
    Interval offsets = Interval::exactly(0);
    if (!known->isRamp()) {
      auto type = cast<VectorType>(lanes.getType());
      offsets = {INT64_MAX, INT64_MIN};
      for (int64_t k : llvm::seq(type.getNumElements())) {
        std::optional<int64_t> offset =
            (known->lane(k) - ramp.base()).asConstant();
        if (!offset)
          return false;
        offsets = offsets.hull(Interval::exactly(*offset));
      }
    }
    if (!Interval::ofSignedBits(32).contains(offsets))
      return false;
    Value first =
        analysis.materialize(*this, getLoc(), ramp.base() + offsets.min);
    Dimensions dims(ramp.dims());
    if (!known->isRamp())
      dims = {{1, offsets.max - offsets.min + 1}};
    requireEachBelow(first, dims, limit, text);
    return true;
  }

  void requireEachBelow(Value first, ArrayRef<Dimension> dims, Value limit,
                        const BoundsText &text) {
    if (dims.empty())
      return requireBelow(first, limit, text);
    Value stride = analysis.materialize(*this, getLoc(), dims.front().stride);
    forEach(index(dims.front().lanes), [&](Value k) {
      requireEachBelow(add(first, multiply(k, stride)), dims.drop_front(),
                       limit, text);
    });
  }

  void requireEqual(Value actual, Value stated, StringRef what, Value excuse) {
    Value holds = equals(actual, stated);
    require(excuse ? either(holds, excuse) : holds,
            "has " + what + " of {} where its type says {}", {actual, stated});
  }

  void requireStated(Value actual, int64_t stated, StringRef what,
                     Value excuse = {}) {
    if (ShapedType::isStatic(stated))
      requireEqual(actual, index(stated), what, excuse);
  }

  Layouts &layouts;
  IndexAnalysis &analysis;
  /// The active lanes, or null for all.
  Value mask;
};

} // namespace

void checks::checkMemory(Operation *function, Obligations &obligations,
                         Layouts &layouts) {
  SmallVector<Operation *> ops;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>) ||
        isa<memref::AllocOp, memref::AllocaOp>(op))
      ops.push_back(op);
  });
  IndexAnalysis analysis(IndexAnalysis::Overflow::Wraps);
  for (Operation *op : ops) {
    MemoryChecker checker(op, obligations, layouts, analysis);
    if (std::optional<TouchedElements> touched = TouchedElements::of(op))
      checker.check(*touched);
    TypeSwitch<Operation *>(op)
        .Case<memref::SubViewOp, memref::CastOp, memref::ExpandShapeOp,
              memref::CollapseShapeOp, memref::CopyOp, memref::DimOp,
              AsyncCopyOp, LoadFragmentsOp>(
            [&](auto typed) { checker.check(typed); })
        .Case<memref::AllocOp, memref::AllocaOp>([&](auto buffer) {
          checker.requireSizes(buffer.getDynamicSizes());
        })
        .Case<memref::ReinterpretCastOp, memref::ViewOp>(
            [&](auto view) { checker.requireSizes(view.getSizes()); })
        .Case<arith::SelectOp, gpu::LaunchFuncOp, scf::ForOp, scf::WhileOp,
              RegionBranchTerminatorOpInterface>(
            [&](auto) { checker.checkWholeViews(op->getOperands()); });
  }
}
