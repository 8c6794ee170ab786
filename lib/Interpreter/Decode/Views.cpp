// The memref ops that take a descriptor apart, or make one from another.

#include "lib/Interpreter/Decode/Idioms.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace multiramp::interp {

View View::of(Descriptor memref) {
  View view = {memref.allocation(), memref.base(), memref.offset()};
  for (unsigned k = 0; k < memref.rank; ++k) {
    view.sizes.push_back(memref.size(k));
    view.strides.push_back(memref.stride(k));
  }
  return view;
}

void View::makeDense(Decoder &d, ArrayRef<Slot> newSizes) {
  sizes.assign(newSizes);
  strides.assign(sizes.size(), d.constant(1));
  for (size_t k = sizes.size(); k-- > 1;)
    strides[k - 1] = d.multiply(strides[k], sizes[k]);
}

Slot View::pack(Decoder &d) const {
  std::vector<Slot> parts = {allocation, base, offset};
  llvm::append_range(parts, sizes);
  llvm::append_range(parts, strides);
  return d.permute(std::move(parts));
}

SmallVector<Slot> allSizes(Decoder &d, MemRefType type,
                           ArrayRef<Slot> dynamicSizes) {
  return llvm::map_to_vector(type.getShape(), [&](int64_t size) {
    return ShapedType::isDynamic(size) ? dynamicSizes.consume_front()
                                       : d.constant(size);
  });
}

static SmallVector<Slot> slotsOf(Decoder &d, ArrayRef<OpFoldResult> indices) {
  return llvm::map_to_vector(
      indices, [&](OpFoldResult index) { return d.indexSlot(index); });
}

static View viewOf(Decoder &d, Value memref) {
  return View::of(d.descriptorOf(memref));
}

/// Defines `result` as `view`, which must be what the type of `result` says.
static void defineView(Decoder &d, Value result, View view) {
  auto type = cast<MemRefType>(result.getType());
  auto [strides, offset] = type.getStridesAndOffset();
  auto conform = [&](Slot &slot, int64_t promised, StringRef complaint,
                     Slot excuse) {
    if (ShapedType::isDynamic(promised))
      return;
    Slot expected = d.constant(promised);
    d.require(d.compute("arith.ori", kBoolean, excuse,
                        d.compare(Equal, slot, expected)),
              complaint, {slot, expected});
    slot = expected;
  };

  Slot never = d.constant(0);
  Slot isEmpty = never;
  for (auto [size, promised] : llvm::zip(view.sizes, type.getShape())) {
    conform(size, promised, "has a size of {} where its type says {}", never);
    d.require(d.compare(Greater | Equal, size, d.constant(0)),
              "has a size of {}", {size});
    isEmpty = d.compute("arith.ori", kBoolean, isEmpty,
                        d.compare(Equal, size, d.constant(0)));
  }
  // A stride that no subscript is ever multiplied by may be anything.
  for (size_t k = 0; k < strides.size(); ++k)
    conform(view.strides[k], strides[k],
            "has a stride of {} where its type says {}",
            d.compute("arith.ori", kBoolean, isEmpty,
                      d.compare(Equal, view.sizes[k], d.constant(1))));
  conform(view.offset, offset, "has an offset of {} where its type says {}",
          isEmpty);

  Descriptor packed = {view.pack(d), static_cast<unsigned>(type.getRank())};
  d.bind(result, packed.first);
  d.emit({.handler = handlers::requireSound,
          .list = d.laneSlots(result),
          .text = "an offset, size or stride"});
}

static void decodeCast(Decoder &d, memref::CastOp op) {
  defineView(d, op, viewOf(d, op.getSource()));
}

static void requireInside(Decoder &d, Slot first, Slot count, Slot step,
                          Slot limit) {
  Slot last = d.add(first, d.multiply(d.subtract(count, d.constant(1)), step));
  auto isInside = [&](Slot index) {
    return d.compare(Less, index, limit, 1, Unsigned);
  };
  Slot isEmpty = d.compare(Less, count, d.constant(1));
  // A span that wraps around does not count as inside.
  Slot pace = d.compute("math.absi", kIndex, step, kNoSlot);
  Slot isShort =
      isInside(d.multiplySaturating(d.subtract(count, d.constant(1)), pace));
  Slot startsInside = d.both(isShort, isInside(first));
  d.require(d.compute("arith.ori", kBoolean, isEmpty,
                      d.both(startsInside, isInside(last))),
            "is out of bounds: it spans {} to {}, and the size is {}",
            {first, last, limit});
}

static void decodeSubview(Decoder &d, memref::SubViewOp op) {
  View source = viewOf(d, op.getSource());
  SmallVector<Slot> offsets = slotsOf(d, op.getMixedOffsets());
  SmallVector<Slot> sizes = slotsOf(d, op.getMixedSizes());
  SmallVector<Slot> steps = slotsOf(d, op.getMixedStrides());
  llvm::SmallBitVector dropped = op.getDroppedDims();
  View view = {source.allocation, source.base, source.offset};
  for (size_t k = 0; k < offsets.size(); ++k) {
    requireInside(d, offsets[k], sizes[k], steps[k], source.sizes[k]);
    view.offset = d.add(view.offset, d.multiply(offsets[k], source.strides[k]));
    if (dropped[k])
      continue;
    view.sizes.push_back(sizes[k]);
    view.strides.push_back(d.multiply(steps[k], source.strides[k]));
  }
  defineView(d, op, view);
}

static void decodeReinterpret(Decoder &d, memref::ReinterpretCastOp op) {
  View view = viewOf(d, op.getSource());
  view.offset = d.indexSlot(op.getMixedOffsets().front());
  view.sizes = slotsOf(d, op.getMixedSizes());
  view.strides = slotsOf(d, op.getMixedStrides());
  defineView(d, op, view);
}

static void decodeTranspose(Decoder &d, memref::TransposeOp op) {
  View source = viewOf(d, op.getIn());
  View view = source;
  for (unsigned k = 0; k < view.sizes.size(); ++k) {
    unsigned from = op.getPermutation().getDimPosition(k);
    view.sizes[k] = source.sizes[from];
    view.strides[k] = source.strides[from];
  }
  defineView(d, op, view);
}

static void decodeExpand(Decoder &d, memref::ExpandShapeOp op) {
  View source = viewOf(d, op.getSrc());
  View view = source;
  view.makeDense(d, slotsOf(d, op.getMixedOutputShape()));
  for (auto [from, group] : llvm::enumerate(op.getReassociationIndices())) {
    Slot inner = d.constant(1);
    for (int64_t k : llvm::reverse(group)) {
      view.strides[k] = d.multiply(inner, source.strides[from]);
      inner = d.multiply(inner, view.sizes[k]);
    }
    d.require(d.compare(Equal, inner, source.sizes[from]),
              "makes {} elements out of {}", {inner, source.sizes[from]});
  }
  defineView(d, op, view);
}

static void decodeCollapse(Decoder &d, memref::CollapseShapeOp op) {
  View source = viewOf(d, op.getSrc());
  View view = {source.allocation, source.base, source.offset};
  Slot one = d.constant(1);
  Slot elements = one;
  for (Slot size : source.sizes)
    elements = d.multiply(elements, size);
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    Slot size = one;
    Slot stride = source.strides[group.back()];
    for (int64_t k : llvm::reverse(group)) {
      // The stride is that of the innermost dimension that has several
      // elements.
      Slot hasSeveral = d.compare(Greater, source.sizes[k], one);
      stride = d.select(d.both(hasSeveral, d.compare(Equal, size, one)),
                        source.strides[k], stride);
      d.branch(d.both(hasSeveral, d.compare(Greater, elements, one)), [&] {
        d.require(d.compare(Equal, source.strides[k], d.multiply(size, stride)),
                  "collapses dimensions that are not contiguous");
      });
      size = d.multiply(size, source.sizes[k]);
    }
    view.sizes.push_back(size);
    view.strides.push_back(stride);
  }
  defineView(d, op, view);
}

static void decodeReshape(Decoder &d, memref::ReshapeOp op) {
  SmallVector<Slot> sizes;
  for (int64_t k = 0; k < op.getType().getRank(); ++k)
    sizes.push_back(
        d.produce(access(d, handlers::load, op.getShape(), {d.constant(k)})));
  View view = viewOf(d, op.getSource());
  view.makeDense(d, sizes);
  defineView(d, op, view);
}

static void decodeByteView(Decoder &d, memref::ViewOp op) {
  View view = viewOf(d, op.getSource());
  view.base = d.add(view.base, d.slotOf(op.getByteShift()));
  view.makeDense(d, allSizes(d, op.getType(), d.laneSlots(op.getSizes())));
  defineView(d, op, view);
}

static void decodeDim(Decoder &d, memref::DimOp op) {
  Descriptor memref = d.descriptorOf(op.getSource());
  Slot index = d.slotOf(op.getIndex());
  d.require(d.compare(Less, index, d.constant(memref.rank), 1, Unsigned),
            "asks for dimension {}, which the memref does not have", {index});
  d.bind(op, d.produce({.handler = handlers::extractAt,
                        .a = memref.size(0),
                        .b = index}));
}

static void decodeRank(Decoder &d, memref::RankOp op) {
  d.bind(op, d.constant(d.descriptorOf(op.getMemref()).rank));
}

static void decodeMetadata(Decoder &d, memref::ExtractStridedMetadataOp op) {
  Descriptor memref = d.descriptorOf(op.getSource());
  d.bind(op.getBaseBuffer(),
         View{memref.allocation(), memref.base(), d.constant(0)}.pack(d));
  d.bind(op.getResults().drop_front(), memref.offset());
}

static void decodePointer(Decoder &d,
                          memref::ExtractAlignedPointerAsIndexOp op) {
  d.bind(op, d.descriptorOf(op.getSource()).base());
}

Slot addressOf(Decoder &d, Value memref) {
  Descriptor parts = d.descriptorOf(memref);
  Slot bytes = d.constant(elementOf(memref.getType()).bytes());
  return d.add(parts.base(), d.multiply(parts.offset(), bytes));
}

Slot isMultiple(Decoder &d, Slot value, int64_t factor) {
  Slot remainder = d.compute("arith.remsi", kIndex, value, d.constant(factor));
  return d.compare(Equal, remainder, d.constant(0));
}

static void decodeAssumeAlignment(Decoder &d, memref::AssumeAlignmentOp op) {
  Slot isAligned =
      isMultiple(d, addressOf(d, op.getMemref()), op.getAlignment());
  d.require(isAligned, "has an address that is not aligned to {} bytes",
            {d.constant(op.getAlignment())});
  decodeAlias(d, op);
}

/// This is how an array of `i1` is read as bytes.
static void decodeRetype(Decoder &d, UnrealizedConversionCastOp op) {
  auto soleMemref = [](TypeRange types) {
    return types.size() == 1 ? dyn_cast<MemRefType>(types[0]) : nullptr;
  };
  MemRefType from = soleMemref(op.getOperandTypes());
  MemRefType to = soleMemref(op.getResultTypes());
  if (!from || !to || from.getRank() != to.getRank() ||
      elementOf(from).bytes() != elementOf(to).bytes())
    return d.refuse("must cast a memref to one of the same rank, whose "
                    "elements have the same size");
  defineView(d, op.getResult(0), viewOf(d, op.getOperand(0)));
}

void addViewOps(OpTable &table) {
  table.addAll(decodeCast, decodeSubview, decodeReinterpret, decodeTranspose,
               decodeExpand, decodeCollapse, decodeReshape, decodeByteView,
               decodeDim, decodeRank, decodeMetadata, decodePointer,
               decodeAssumeAlignment, decodeRetype,
               decodeAlias<memref::MemorySpaceCastOp>,
               decodeAlias<memref::DistinctObjectsOp>);
}

} // namespace multiramp::interp
