#include "lib/Frontend/Validate.h"

#include "lib/Frontend/Foreign.h"
#include "lib/Frontend/Limits.h"
#include "lib/Frontend/Signature.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Weights.h"
#include "lib/Support/PrintFormat.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// Why something is not supported; empty if it is.
using Fault = std::string;

Fault unless(bool holds, const Twine &fault) {
  return holds ? "" : fault.str();
}

Fault atMost(uint64_t count, uint64_t limit, StringRef what) {
  return unless(count <= limit,
                "it has more than the limit of " + Twine(limit) + " " + what);
}

bool isSupportedInKernel(Operation *op) {
  using namespace gpu;
  return isa<ReturnOp, ThreadIdOp, BlockIdOp, BlockDimOp, GridDimOp, GlobalIdOp,
             BarrierOp, LaneIdOp, SubgroupIdOp, SubgroupSizeOp, NumSubgroupsOp,
             ShuffleOp, SubgroupBarrierOp, SubgroupItemsOp, ContractOp,
             LoadFragmentsOp, AsyncCopyOp, AsyncWaitOp>(op);
}

bool isSupportedVectorOp(Operation *op) {
  using namespace vector;
  return isa<BitCastOp, BroadcastOp, ConstantMaskOp, CreateMaskOp,
             DeinterleaveOp, ExtractOp, ExtractStridedSliceOp, FMAOp,
             FromElementsOp, GatherOp, InsertOp, InsertStridedSliceOp,
             InterleaveOp, vector::LoadOp, MaskedLoadOp, MaskedStoreOp,
             MultiDimReductionOp, ReductionOp, ScatterOp, ShapeCastOp,
             ShuffleOp, StepOp, vector::StoreOp, ToElementsOp, TransposeOp>(op);
}

bool isSupportedOp(Operation *op) {
  if (isSupportedInKernel(op))
    return op->getParentOfType<gpu::GPUModuleOp>();
  if (isa<gpu::GPUModuleOp, gpu::GPUFuncOp, gpu::LaunchFuncOp, gpu::PrintfOp,
          ub::PoisonOp, cf::AssertOp>(op) ||
      isSupportedVectorOp(op))
    return true;
  if (isa<affine::AffineDmaStartOp, affine::AffineDmaWaitOp, memref::DmaStartOp,
          memref::DmaWaitOp, memref::ReallocOp,
          memref::ExtractAlignedPointerAsIndexOp, arith::ScalingExtFOp,
          arith::ScalingTruncFOp, func::CallIndirectOp, func::ConstantOp>(op))
    return false;
  return llvm::is_contained(
      {"affine", "arith", "func", "math", "memref", "mr", "scf"},
      op->getName().getDialectNamespace());
}

Fault findTypeFault(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type)) {
    if (!isa<MemRefType, VectorType>(type))
      return "an array must be a memref of known rank";
    if (shaped.getRank() > maxRank)
      return atMost(shaped.getRank(), maxRank, "dimensions");
  }
  if (auto vector = dyn_cast<VectorType>(type)) {
    if (vector.isScalable())
      return "a vector must have a fixed length";
    if (countElements(vector) > maxLanesInNest)
      return atMost(countElements(vector), maxLanesInNest, "lanes");
    type = vector.getElementType();
  } else if (auto memref = dyn_cast<MemRefType>(type)) {
    if (!memref.isStrided())
      return "a layout must be given by strides";
    Attribute space = memref.getMemorySpace();
    if (space && !isa<gpu::AddressSpaceAttr, IntegerAttr>(space))
      return "its memory space is unknown";
    type = memref.getElementType();
  }
  return unless(toElementType(type).has_value(),
                "the element types are i1, i8, i16, i32, i64, index, f16, "
                "bf16, f32 and f64");
}

/// Of an upstream op that moves lanes to or from memory.
Fault findTransferFault(VectorType type) {
  if (type.getRank() > 1 || type.getNumElements() > maxLanesInTransfer)
    return llvm::formatv("it moves one row, up to a limit of {0} lanes; "
                         "mr.load and mr.store move more",
                         maxLanesInTransfer);
  return unless(!type.getElementType().isInteger(1),
                "it packs an i1 into a bit, but in memory each takes a byte; "
                "use mr.load or mr.store");
}

Fault findAlignmentFault(std::optional<uint64_t> alignment) {
  return atMost(alignment.value_or(0), maxAlignment, "bytes of alignment");
}

Fault findFault(arith::ConstantOp constant) {
  return unless(isa<IntegerAttr, FloatAttr, DenseIntOrFPElementsAttr>(
                    constant.getValue()),
                "its value must be a number or dense<...>");
}

Fault findFault(memref::GlobalOp global) {
  if (Fault fault = findTypeFault(global.getType()); !fault.empty())
    return fault;
  if (!global.getType().getLayout().isIdentity())
    return "it must have the identity layout";
  Attribute value = global.getInitialValueAttr();
  if (!isa_and_present<UnitAttr, DenseIntOrFPElementsAttr>(value) &&
      !findRawBytes(value))
    return "its value must be dense<...>, 'uninitialized', or a dense_resource "
           "whose bytes are in the file";
  return findAlignmentFault(global.getAlignment());
}

Fault findFault(gpu::GPUFuncOp kernel) {
  for (BlockArgument argument : kernel.getArguments()) {
    auto array = dyn_cast<ShapedType>(argument.getType());
    if (isa_and_present<VectorType>(array))
      return "a parameter of a kernel must be a scalar or a memref";
    if (argument.getArgNumber() >= kernel.getNumArguments() &&
        !array.hasStaticShape())
      return "its local and private memory must have static sizes";
  }
  double items = 1;
  for (int32_t size : kernel.getKnownBlockSize().value_or(ArrayRef<int32_t>()))
    items *= std::max(size, 0);
  return unless(items >= 1 && items <= INT32_MAX,
                "its known_block_size fits no device");
}

Fault findFault(gpu::PrintfOp print) {
  Result<PrintFormat> format = PrintFormat::parse(print.getFormat());
  if (!format)
    return format.error().message;
  if (format->values.size() != print.getArgs().size())
    return "its format must have one conversion for each operand";
  for (auto [value, type] :
       llvm::zip_equal(format->values, print.getArgs().getTypes()))
    if (value.kind == PrintedValue::Kind::Float ? !isa<FloatType>(type)
                                                : !type.isIntOrIndex())
      return "a conversion of its format does not suit the type of its operand";
  return unless(
      !print->getParentOfType<scf::ReduceOp>(),
      "it is in a combiner, whose operands depend on the order of combining");
}

/// Of an op whose name and types are supported.
Fault findFormFault(Operation *op) {
  if (isa<arith::ArithDialect>(op->getDialect()) && !isa<arith::SelectOp>(op) &&
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>))
    return "it cannot give a memref";
  return TypeSwitch<Operation *, Fault>(op)
      .Case<arith::ConstantOp, memref::GlobalOp, gpu::GPUFuncOp, gpu::PrintfOp>(
          [](auto typed) { return findFault(typed); })
      .Case<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp,
            vector::MaskedStoreOp, vector::GatherOp, vector::ScatterOp,
            affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(
          [](auto moves) { return findTransferFault(moves.getVectorType()); })
      .Case<memref::AllocOp, memref::AllocaOp>(
          [](auto buffer) { return findAlignmentFault(buffer.getAlignment()); })
      .Case([](arith::TruncFOp narrowing) {
        constexpr auto nearest = arith::RoundingMode::to_nearest_even;
        return unless(narrowing.getRoundingmode().value_or(nearest) == nearest,
                      "it must round to the nearest even value");
      })
      // MLIR's folder drops the accumulator of one that has a single dimension.
      .Case([](vector::MultiDimReductionOp reduction) {
        return unless(!reduction.getReductionDims().empty(),
                      "it must reduce at least one dimension");
      })
      .Case([](cf::AssertOp assertion) {
        return unless(!assertion->getParentOfType<scf::ReduceOp>(),
                      "it is in a combiner, whose operands depend on the order "
                      "of combining");
      })
      .Case([](scf::IndexSwitchOp choice) {
        return atMost(choice.getCases().size(), maxSwitchCases, "cases");
      })
      .Case([](gpu::LaunchFuncOp launch) {
        return unless(!launch.hasClusterSize() &&
                          !launch.getDynamicSharedMemorySize(),
                      "it asks for clusters or dynamic shared memory");
      })
      .Default(Fault());
}

class Validator {
public:
  /// `loops` counts the induction variables of the ops around `block`.
  LogicalResult validate(Block &block, size_t loops) {
    return success(llvm::all_of(
        block, [&](Operation &op) { return succeeded(validate(&op, loops)); }));
  }

private:
  LogicalResult validate(Operation *op, size_t loops) {
    if (!isSupportedOp(op))
      return refuseOp(op);
    if (auto call = dyn_cast<func::CallOp>(op); call && isUndefined(call))
      return op->emitOpError() << "refers to " << call.getCalleeAttr()
                               << ", which is declared but not defined";
    if (isa<ModuleOp, gpu::GPUModuleOp>(op->getParentOp()) &&
        !isa<SymbolOpInterface>(op))
      return op->emitOpError() << "must be inside a function";
    if (failed(validateTypes(op, op->getResults())))
      return failure();
    for (Region &region : op->getRegions()) {
      if (!region.empty() && failed(validateTypes(op, region.getArguments())))
        return failure();
    }
    Fault fault = findFormFault(op);
    if (fault.empty())
      fault = count(op, loops);
    if (!fault.empty())
      return op->emitOpError() << "is not supported: " << fault;
    for (Region &region : op->getRegions())
      if (!region.empty() && failed(validate(region.front(), loops)))
        return failure();
    return success();
  }

  bool isUndefined(func::CallOp call) {
    return symbols
        .lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr())
        .isExternal();
  }

  static LogicalResult validateTypes(Operation *owner, ValueRange values) {
    for (Value value : values)
      if (Fault fault = findTypeFault(value.getType()); !fault.empty())
        return emitError(value.getLoc())
               << "'" << owner->getName() << "' uses the type "
               << value.getType() << ", which is not supported: " << fault;
    return success();
  }

  /// Adds `op` to the totals that have a limit.
  Fault count(Operation *op, size_t &loops) {
    if (auto global = dyn_cast<memref::GlobalOp>(op)) {
      // Weights stay out of the code, unless their alignment is unusual.
      bool isWeight = global.getConstant() &&
                      global.getAlignment() <= SharedBytes::kAlignment;
      uint64_t &total = isWeight ? constantBytes : globalBytes;
      total = llvm::SaturatingAdd(total, countBytes(global.getType()));
      return isWeight ? atMost(total, maxConstantBytes,
                               "bytes, with the other constants")
                      : atMost(total, maxGlobalBytes,
                               "bytes, with the other globals");
    }
    if (op->getNumRegions() == 0)
      return "";
    loops += getRequest(op).size();
    return atMost(loops, maxLoopsInNest,
                  "induction variables, with the loops around it");
  }

  SymbolTableCollection symbols;
  uint64_t constantBytes = 0;
  uint64_t globalBytes = 0;
};

} // namespace

LogicalResult multiramp::validateModule(ModuleOp module) {
  return Validator().validate(*module.getBody(), 0);
}
