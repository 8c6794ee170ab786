#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace multiramp;

static unsigned countPlaceholders(StringRef message) {
  unsigned count = 0;
  while (!message.empty()) {
    if (message.consume_front("{}"))
      ++count;
    else if (!message.consume_front("{{"))
      message = message.drop_front();
  }
  return count;
}

LogicalResult CheckOp::verify() {
  if (getValues().size() > maxValues)
    return emitOpError() << "takes at most " << maxValues << " values";
  if (countPlaceholders(getMessage()) != getValues().size())
    return emitOpError("needs one value for each '{}' of its message");
  return success();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto body =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(*this, getBodyAttr());
  if (!body || body.isExternal())
    return emitOpError() << "names " << getBodyAttr()
                         << ", which is no function with a body";
  SmallVector<Type> inputs(getCaptures().getTypes());
  inputs.append(2, IndexType::get(getContext()));
  auto expected = FunctionType::get(getContext(), inputs, {});
  if (body.getFunctionType() != expected)
    return emitOpError() << "needs a body of type " << expected;
  return success();
}

LogicalResult CompareAndSwapOp::verify() {
  if (std::ssize(getIndices()) != getMemref().getType().getRank())
    return emitOpError("needs one index for each dimension of the memref");
  return success();
}

/// Returns the lanes over which `layout` deals out a matrix of `elements`, or 0
/// unless it gives each of them a whole `fragment` and covers just that matrix.
static int64_t countLanes(ArrayRef<int64_t> layout, VectorType fragment,
                          int64_t elements) {
  constexpr int64_t maxPlaces = int64_t{1} << 16;
  if (layout.size() % 2 != 0)
    return 0;
  SmallVector<int64_t> positions = {0};
  for (; !layout.empty(); layout = layout.drop_front(2)) {
    int64_t count = layout[0], stride = layout[1];
    if (count < 1 || count > maxPlaces / std::ssize(positions) || stride < 0 ||
        stride > elements)
      return 0;
    for (int64_t position : std::exchange(positions, {}))
      for (int64_t digit : llvm::seq(count))
        positions.push_back(position + digit * stride);
  }
  int64_t places = std::ssize(positions);
  llvm::sort(positions);
  positions.erase(llvm::unique(positions), positions.end());
  bool covers =
      std::ssize(positions) == elements && positions.back() == elements - 1;
  return covers && places % fragment.getNumElements() == 0
             ? places / fragment.getNumElements()
             : 0;
}

LogicalResult ContractOp::verify() {
  constexpr int64_t maxSide = 256;
  ArrayRef<int64_t> shape = getShape();
  if (shape.size() != 3 || llvm::any_of(shape, [](int64_t side) {
        return side < 1 || side > maxSide;
      }))
    return emitOpError() << "needs a shape of three sizes from 1 to "
                         << maxSide;
  Type factor = getLhs().getType().getElementType();
  Type sum = getType().getElementType();
  if (factor.isInteger(8)
          ? !sum.isInteger(32)
          : !isa<Float16Type, BFloat16Type>(factor) || !sum.isF32() ||
                getLhsUnsigned() || getRhsUnsigned())
    return emitOpError("sums products of i8 in i32, or of f16 or bf16 in f32");
  int64_t m = shape[0], n = shape[1], k = shape[2];
  int64_t lanes = countLanes(getAccLayout(), getType(), m * n);
  if (lanes == 0 ||
      lanes != countLanes(getLhsLayout(), getLhs().getType(), m * k) ||
      lanes != countLanes(getRhsLayout(), getRhs().getType(), n * k))
    return emitOpError("needs layouts that deal out each whole matrix over the "
                       "same number of lanes");
  return success();
}

static bool isMovedAtOnce(Type element, int64_t count) {
  return element.isIntOrFloat() && element.getIntOrFloatBitWidth() % 8 == 0 &&
         llvm::is_contained({32, 64, 128},
                            count * element.getIntOrFloatBitWidth());
}

static bool isDenseLocalArray(MemRefType type) {
  return type.getLayout().isIdentity() &&
         gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type);
}

LogicalResult LoadFragmentsOp::verify() {
  Type element = getType().getElementType();
  if (!isDenseLocalArray(getMemref().getType()))
    return emitOpError("reads only a dense array in local memory");
  if (element != getMemref().getType().getElementType() ||
      !isMovedAtOnce(element, getType().getNumElements()))
    return emitOpError("gives 4, 8 or 16 bytes of the memref's elements");
  if (getTransposed() && element.getIntOrFloatBitWidth() != 16)
    return emitOpError("transposes only 16-bit elements");
  return success();
}

LogicalResult AsyncCopyOp::verify() {
  auto source = cast<MemRefType>(getSource().getType());
  if (getIndices().empty() || std::ssize(getIndices()) != source.getRank())
    return emitOpError("needs one index for each dimension of the source");
  if (!source.isLastDimUnitStride() ||
      gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(source) ||
      !isDenseLocalArray(getTarget().getType()))
    return emitOpError("copies from a row of a buffer to a dense array in "
                       "local memory");
  if (!isMovedAtOnce(source.getElementType(), getCount()))
    return emitOpError("copies 4, 8 or 16 bytes");
  return success();
}

#define GET_OP_CLASSES
#include "multiramp/IR/LaunchOps.cpp.inc"
