#include "passes/FlattenRamps/Analyze/Rows.h"

#include "lib/Analysis/MemRefExtent.h"
#include "passes/FlattenRamps/Emit/FlattenContext.h"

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

Rows::FlatView Rows::viewFor(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  if (type.getRank() == 1 && type.isLastDimUnitStride())
    return {memref, {}};
  FlatView &view = views[memref];
  if (view.memref)
    return view;
  ImplicitLocOpBuilder b(memref.getLoc(), memref.getContext());
  b.setInsertionPointAfterValue(memref);
  MemRefExtent extent = MemRefExtent::build(b, memref);
  OpFoldResult offset = b.getIndexAttr(0), one = b.getIndexAttr(1);
  OpFoldResult size = getAsOpFoldResult(extent.count);
  MemRefLayoutAttrInterface layout;
  // Strides may be negative, and a subscript may not.
  if (!type.getLayout().isIdentity()) {
    offset = b.createOrFold<arith::AddIOp>(extent.offset, extent.first);
    view.origin = b.createOrFold<arith::SubIOp>(
        arith::ConstantIndexOp::create(b, 0), extent.first);
    layout = StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, 1);
  }
  auto flat =
      MemRefType::get(getConstantIntValue(size).value_or(ShapedType::kDynamic),
                      type.getElementType(), layout, type.getMemorySpace());
  view.memref = memref::ReinterpretCastOp::create(
      b, flat, memref, offset, ArrayRef(size), ArrayRef(one));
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
