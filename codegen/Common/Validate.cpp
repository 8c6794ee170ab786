#include "codegen/Common/Validate.h"

#include "codegen/Common/Signature.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace multiramp;

namespace {

bool isSupportedGPUOp(Operation *op) {
  using namespace gpu;
  if (isa<GPUModuleOp, GPUFuncOp, LaunchFuncOp>(op))
    return true;
  return op->getParentOfType<GPUModuleOp>() &&
         isa<ReturnOp, ThreadIdOp, BlockIdOp, BlockDimOp, GridDimOp, GlobalIdOp,
             BarrierOp, LaneIdOp, SubgroupIdOp, SubgroupSizeOp, NumSubgroupsOp,
             ShuffleOp>(op);
}

bool isSupportedOp(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  if (dialect == "gpu")
    return isSupportedGPUOp(op);
  if (isa<affine::AffineDmaStartOp, affine::AffineDmaWaitOp, memref::DmaStartOp,
          memref::DmaWaitOp, memref::ReallocOp,
          memref::ExtractAlignedPointerAsIndexOp, arith::ScalingExtFOp,
          arith::ScalingTruncFOp, func::CallIndirectOp, func::ConstantOp,
          vector::PrintOp>(op))
    return false;
  return llvm::is_contained({"affine", "arith", "func", "math", "memref", "mr",
                             "scf", "ub", "vector"},
                            dialect);
}

/// Why `type` is not supported; empty if it is.
StringRef findTypeFault(Type type) {
  if (auto vector = dyn_cast<VectorType>(type)) {
    if (vector.isScalable())
      return "a vector must have a fixed length";
    type = vector.getElementType();
  } else if (auto memref = dyn_cast<MemRefType>(type)) {
    if (!memref.isStrided())
      return "a layout must be given by strides";
    Attribute space = memref.getMemorySpace();
    if (space && !isa<gpu::AddressSpaceAttr, IntegerAttr>(space))
      return "its memory space is unknown";
    type = memref.getElementType();
  } else if (isa<ShapedType>(type)) {
    return "an array must be a memref of known rank";
  }
  if (!toElementType(type))
    return "the element types are i1, i8, i16, i32, i64, index, f16, bf16, f32 "
           "and f64";
  return "";
}

LogicalResult validateValue(Operation *owner, Value value) {
  StringRef fault = findTypeFault(value.getType());
  if (fault.empty())
    return success();
  return emitError(value.getLoc())
         << "'" << owner->getName() << "' uses the type " << value.getType()
         << ", which is not supported: " << fault;
}

LogicalResult validateOp(Operation *op) {
  if (!isSupportedOp(op))
    return op->emitOpError() << "is not supported";
  if (isa<ModuleOp>(op->getParentOp()) && !isa<SymbolOpInterface>(op))
    return op->emitOpError() << "must be inside a function";
  SmallVector<Value> values(op->getResults());
  for (Region &region : op->getRegions()) {
    if (region.hasOneBlock())
      llvm::append_range(values, region.getArguments());
    else if (!region.empty())
      return op->emitOpError()
             << "has several blocks; control flow must use scf or affine";
  }
  return success(llvm::all_of(values, [&](Value value) {
    return succeeded(validateValue(op, value));
  }));
}

} // namespace

LogicalResult multiramp::validateModule(ModuleOp module) {
  WalkResult result = module.getBody()->walk<WalkOrder::PreOrder>(
      [](Operation *op) -> WalkResult { return validateOp(op); });
  return failure(result.wasInterrupted());
}
