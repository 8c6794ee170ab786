#include "passes/FlattenRamps/Analyze/Rows.h"

#include "passes/FlattenRamps/Emit/FlattenContext.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace multiramp::flatten {

bool Rows::RowTerm::operator<(const RowTerm &other) const {
  if (data != other.data)
    return std::pair(data.value.getAsOpaquePointer(), data.lane) <
           std::pair(other.data.value.getAsOpaquePointer(), other.data.lane);
  return factor.compare(other.factor) < 0;
}

int Rows::termFor(const Polynomial &factor, LaneRef data) {
  auto [entry, isNew] = termNumbers.try_emplace({factor, data}, terms.size());
  if (isNew)
    terms.push_back(entry->first);
  return entry->second;
}

int Rows::rowFor(Value memref, const TermSum &sum) {
  auto [entry, isNew] =
      rowNumbers.try_emplace({memref.getAsOpaquePointer(), sum}, rows.size());
  if (isNew)
    rows.emplace_back(memref, sum);
  return entry->second;
}

namespace {
/// Index arithmetic that folds constants.
struct IndexMath {
  OpBuilder &builder;
  Location loc;

  template <typename Op>
  Value apply(OpFoldResult lhs, OpFoldResult rhs) {
    Value left = getValueOrCreateConstantIndexOp(builder, loc, lhs);
    Value right = getValueOrCreateConstantIndexOp(builder, loc, rhs);
    return builder.createOrFold<Op>(loc, left, right);
  }
};

/// Where a memref's elements lie: `size` of them from `offset` in its buffer,
/// with its own first element at `origin` among them.
struct MemrefExtent {
  Value offset;
  Value size;
  Value origin;
};
} // namespace

/// Strides may be negative but subscripts may not, so the extent starts at the
/// lowest address.
static MemrefExtent extentOfStrided(IndexMath math, Value memref) {
  auto layout =
      memref::ExtractStridedMetadataOp::create(math.builder, math.loc, memref);
  OpFoldResult zero = math.builder.getIndexAttr(0);
  OpFoldResult one = math.builder.getIndexAttr(1);
  OpFoldResult least = zero, most = zero, isOccupied = one;
  for (auto [size, stride] : llvm::zip(layout.getConstifiedMixedSizes(),
                                       layout.getConstifiedMixedStrides())) {
    Value last =
        math.apply<arith::MaxSIOp>(math.apply<arith::SubIOp>(size, one), zero);
    Value reach = math.apply<arith::MulIOp>(last, stride);
    if (getConstantIntValue(stride).value_or(-1) < 0)
      least = math.apply<arith::AddIOp>(
          least, math.apply<arith::MinSIOp>(reach, zero));
    most = math.apply<arith::AddIOp>(most,
                                     math.apply<arith::MaxSIOp>(reach, zero));
    isOccupied = math.apply<arith::MinSIOp>(isOccupied, size);
  }
  Value size =
      math.apply<arith::AddIOp>(math.apply<arith::SubIOp>(most, least), one);
  return {math.apply<arith::AddIOp>(layout.getConstifiedMixedOffset(), least),
          math.apply<arith::MulIOp>(size, isOccupied),
          math.apply<arith::SubIOp>(zero, least)};
}

Rows::FlatView Rows::viewFor(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  if (type.getRank() == 1 && type.isLastDimUnitStride())
    return {memref, {}};
  FlatView &view = views[memref];
  if (view.memref)
    return view;
  OpBuilder builder(memref.getContext());
  builder.setInsertionPointAfterValue(memref);
  IndexMath math{builder, memref.getLoc()};
  OpFoldResult offset = builder.getIndexAttr(0), one = builder.getIndexAttr(1);
  OpFoldResult size = one;
  MemRefLayoutAttrInterface layout;
  if (type.getLayout().isIdentity()) {
    for (OpFoldResult each : memref::getMixedSizes(builder, math.loc, memref))
      size = math.apply<arith::MulIOp>(size, each);
  } else {
    MemrefExtent extent = extentOfStrided(math, memref);
    offset = extent.offset;
    size = extent.size;
    view.origin = extent.origin;
    layout = StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, 1);
  }
  size = getAsOpFoldResult(
      getValueOrCreateConstantIndexOp(builder, math.loc, size));
  auto flat =
      MemRefType::get(getConstantIntValue(size).value_or(ShapedType::kDynamic),
                      type.getElementType(), layout, type.getMemorySpace());
  view.memref = memref::ReinterpretCastOp::create(
      builder, math.loc, flat, memref, offset, ArrayRef(size), ArrayRef(one));
  return view;
}

Value Rows::originOf(FlattenContext &context, Value memref) {
  Value origin = viewFor(memref).origin;
  return origin ? origin : context.emit.index(0);
}

Value Rows::emitTerm(FlattenContext &context, int number) {
  PieceEmitter &emit = context.emit;
  const RowTerm &term = terms[number];
  if (term.data.value) {
    Value data = context.get(term.data.value, term.data.lane);
    return emit.binary<arith::MulIOp>(data,
                                      emitTerm(context, termFor(term.factor)));
  }
  return emit.once(&term, [&] {
    return analysis.materialize(emit.builder(), emit.loc(), term.factor);
  });
}

Value Rows::indexOf(FlattenContext &context, RowAddress address) {
  PieceEmitter &emit = context.emit;
  const auto &row = rows[address.row];
  Value start = emit.once(&row, [&] {
    Value sum = originOf(context, row.first);
    for (auto [number, coefficient] : row.second) {
      Value term = emitTerm(context, number);
      sum = emit.binary<arith::AddIOp>(
          sum, emit.binary<arith::MulIOp>(term, emit.index(coefficient)));
    }
    return sum;
  });
  return emit.binary<arith::AddIOp>(start, emit.index(address.offset));
}

std::pair<Value, Value> Rows::indicesOf(FlattenContext &context, Value memref,
                                        ValueRange subscripts,
                                        ArrayRef<LaneId> lanes) {
  PieceEmitter &emit = context.emit;
  Value scalar = originOf(context, memref);
  Value vector = emit.broadcast(emit.index(0), lanes.size());
  for (auto [subscript, stride] :
       llvm::zip_equal(subscripts, analysis.strides(memref))) {
    Value factor = emitTerm(context, termFor(stride));
    LaneRefs refs = hasLanes(subscript.getType())
                        ? context.locate(refsTo(subscript, lanes))
                        : refsTo(subscript);
    if (llvm::all_equal(refs))
      refs.truncate(1);
    Value part = context.assemble(refs);
    Value &sum = refs.size() == 1 ? scalar : vector;
    sum = emit.binary<arith::AddIOp>(
        sum,
        emit.binary<arith::MulIOp>(part, emit.broadcast(factor, refs.size())));
  }
  return {scalar, vector};
}

} // namespace multiramp::flatten
