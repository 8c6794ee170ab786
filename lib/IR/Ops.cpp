#include "multiramp/IR/Ops.h"

#include "lib/IR/Combiners.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace multiramp;

static ParseResult parseSubscriptTypes(OpAsmParser &parser,
                                       SmallVectorImpl<Type> &types) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    return parser.parseType(types.emplace_back());
  });
}

static void printSubscriptTypes(OpAsmPrinter &printer, Operation *,
                                TypeRange types) {
  printer << '[' << types << ']';
}

/// A mask has the shape of its access, so its type is not spelled out.
static ParseResult
parseAccessType(OpAsmParser &parser, Type &type,
                const std::optional<OpAsmParser::UnresolvedOperand> &mask,
                Type &maskType) {
  VectorType vectorType;
  if (parser.parseType(vectorType))
    return failure();
  type = vectorType;
  if (mask)
    maskType = vectorType.clone(parser.getBuilder().getI1Type());
  return success();
}

static void printAccessType(OpAsmPrinter &printer, Operation *, Type type,
                            Value, Type) {
  printer << type;
}

#include "multiramp/IR/Interfaces.cpp.inc"

#define GET_OP_CLASSES
#include "multiramp/IR/Ops.cpp.inc"

void RampOp::build(OpBuilder &builder, OperationState &state,
                   ArrayRef<int64_t> shape, Value base,
                   ArrayRef<OpFoldResult> strides) {
  SmallVector<Value> dynamicStrides;
  SmallVector<int64_t> staticStrides;
  dispatchIndexOpFoldResults(strides, dynamicStrides, staticStrides);
  build(builder, state, VectorType::get(shape, builder.getIndexType()), base,
        dynamicStrides, staticStrides);
}

SmallVector<OpFoldResult> RampOp::getStrides() {
  return getMixedValues(getStaticStrides(), getDynamicStrides(), getContext());
}

LogicalResult RampOp::verify() {
  return verifyListOfOperandsOrIntegers(*this, "stride", getType().getRank(),
                                        getStaticStrides(),
                                        getDynamicStrides());
}

static LogicalResult verifyAccess(AccessOpInterface op) {
  MemRefType buffer = op.getMemref().getType();
  VectorType lanes = op.getVectorType();
  if (buffer.getElementType() != lanes.getElementType())
    return op.emitOpError() << "has lanes of " << lanes.getElementType()
                            << " for a buffer of " << buffer.getElementType();
  if (!buffer.isStrided())
    return op.emitOpError() << "needs a buffer with a strided layout";
  if (std::ssize(op.getSubscripts()) != buffer.getRank())
    return op.emitOpError()
           << "has " << op.getSubscripts().size()
           << " subscripts for a buffer of rank " << buffer.getRank();
  for (auto [position, subscript] : llvm::enumerate(op.getSubscripts())) {
    auto type = dyn_cast<VectorType>(subscript.getType());
    if (type && type.getShape() != lanes.getShape())
      return op.emitOpError() << "subscript " << position << " is a " << type
                              << ", which lacks the shape of " << lanes;
  }
  if (op.getMask() && op.getMask().getType().getShape() != lanes.getShape())
    return op.emitOpError() << "mask lacks the shape of " << lanes;
  return success();
}

static LogicalResult verifyKind(Operation *op, CombiningKind kind, Type type) {
  if (appliesTo(kind, type))
    return success();
  return op->emitOpError() << "cannot combine " << type << " with '"
                           << vector::stringifyCombiningKind(kind) << "'";
}

LogicalResult LoadOp::verify() { return verifyAccess(*this); }

LogicalResult StoreOp::verify() { return verifyAccess(*this); }

LogicalResult AccumulateOp::verify() {
  if (failed(verifyAccess(*this)))
    return failure();
  if (getAtomic() && getVectorType().getElementType().isIndex())
    return emitOpError() << "cannot be atomic on index elements";
  return verifyKind(*this, getKind(), getVectorType().getElementType());
}

LogicalResult ReduceOp::verify() {
  VectorType source = getValue().getType();
  ArrayRef<int64_t> dims = getDims();
  if (dims.empty() || dims.front() < 0 || dims.back() >= source.getRank() ||
      std::ranges::adjacent_find(dims, std::greater_equal()) != dims.end())
    return emitOpError() << "needs dimensions of " << source
                         << ", at least one and in increasing order";
  SmallVector<int64_t> kept;
  for (auto [dim, size] : llvm::enumerate(source.getShape()))
    if (!llvm::is_contained(dims, static_cast<int64_t>(dim)))
      kept.push_back(size);
  Type expected = kept.empty() ? source.getElementType()
                               : VectorType::get(kept, source.getElementType());
  if (getType() != expected)
    return emitOpError() << "gives " << expected << ", not " << getType();
  return verifyKind(*this, getKind(), source.getElementType());
}

LogicalResult ScanOp::verify() {
  VectorType source = getValue().getType();
  if (getDim() >= static_cast<uint64_t>(source.getRank()))
    return emitOpError() << "scans along a dimension that " << source
                         << " lacks";
  Type expected = source.getElementType();
  if (source.getRank() > 1)
    expected = VectorType::Builder(source).dropDim(getDim());
  if (getAcc().getType() != expected)
    return emitOpError() << "starts from " << expected << ", not "
                         << getAcc().getType();
  return verifyKind(*this, getKind(), source.getElementType());
}

LogicalResult LookupOp::verify() {
  VectorType table = getTable().getType();
  if (!llvm::isPowerOf2_64(table.getNumElements()) ||
      table.getNumElements() >
          8 * maxTableBytes / table.getElementTypeBitWidth())
    return emitOpError()
           << "needs a table whose length is a power of two, of at most "
           << maxTableBytes << " bytes";
  return success();
}

LogicalResult DotOp::verify() {
  VectorType narrow = getLhs().getType(), wide = getType();
  if (narrow.getElementTypeBitWidth() >= wide.getElementTypeBitWidth())
    return emitOpError() << "needs an accumulator wider than "
                         << narrow.getElementType();
  if (getDim() >= static_cast<uint64_t>(wide.getRank()))
    return emitOpError() << "groups along a dimension that " << wide
                         << " lacks";
  SmallVector<int64_t> grouped(wide.getShape());
  if (narrow.getRank() == wide.getRank())
    grouped[getDim()] *= getGroupSize();
  if (narrow.getShape() != ArrayRef(grouped))
    return emitOpError() << "needs operands with the shape of " << wide
                         << ", a whole number of times as long along dimension "
                         << getDim();
  return success();
}
