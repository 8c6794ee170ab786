#include "lib/Analysis/Buffers.h"

#include "lib/Ramp/Aliasing.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace multiramp;

Value multiramp::underlyingBuffer(Value view) {
  while (Operation *op = view.getDefiningOp()) {
    if (auto viewOp = dyn_cast<ViewLikeOpInterface>(op))
      view = viewOp.getViewSource();
    else if (isa<memref::TransposeOp, memref::ExtractStridedMetadataOp>(op))
      view = op->getOperand(0);
    else
      break;
  }
  return view;
}

namespace {
/// Where a buffer's memory comes from.
enum class Origin {
  /// A value that a loop, a branch or a call passed on: any other buffer.
  Unknown,
  /// An argument or a global, which may overlap another such.
  Shared,
  /// Memory that no other name reaches.
  Exclusive,
};
} // namespace

static Origin originOf(Value buffer) {
  if (Operation *op = buffer.getDefiningOp()) {
    if (isa<memref::AllocOp, memref::AllocaOp, memref::DistinctObjectsOp>(op))
      return Origin::Exclusive;
    return isa<memref::GetGlobalOp>(op) ? Origin::Shared : Origin::Unknown;
  }
  auto argument = cast<BlockArgument>(buffer);
  Block *block = argument.getOwner();
  auto function = dyn_cast<FunctionOpInterface>(block->getParentOp());
  if (!function || !block->isEntryBlock())
    return Origin::Unknown;
  // The arguments past a gpu.func's parameters are its local memory.
  unsigned position = argument.getArgNumber();
  bool exclusive = position >= function.getNumArguments() ||
                   function.getArgAttr(position, "llvm.noalias");
  return exclusive ? Origin::Exclusive : Origin::Shared;
}

bool multiramp::mayOverlap(Value lhs, Value rhs) {
  lhs = underlyingBuffer(lhs);
  rhs = underlyingBuffer(rhs);
  Origin left = originOf(lhs), right = originOf(rhs);
  return lhs == rhs || left == Origin::Unknown || right == Origin::Unknown ||
         (left == Origin::Shared && right == Origin::Shared);
}

bool multiramp::hasDistinctElements(MemRefType type) {
  if (type.getLayout().isIdentity())
    return true;
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (failed(type.getStridesAndOffset(strides, offset)))
    return false;
  // A dynamic size is as bad as the largest one.
  constexpr int64_t anySize = int64_t{1} << 57;
  Dimensions dims;
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), strides)) {
    if (size == 0 || size == 1)
      continue;
    if (ShapedType::isDynamic(stride))
      return false;
    dims.push_back({stride, ShapedType::isDynamic(size) ? anySize : size});
  }
  return aliasFree(MultiRamp(0, dims)).verdict == AliasFreedom::Proved;
}
