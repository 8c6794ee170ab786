#include "codegen/GPU/Kernels.h"

#include "codegen/Common/DescribeKernel.h"
#include "codegen/GPU/Alignment.h"
#include "codegen/GPU/Checks/LowerChecks.h"
#include "codegen/GPU/Divisions.h"
#include "codegen/GPU/EstimateWork.h"
#include "codegen/GPU/MatrixUnits.h"
#include "lib/Analysis/Allocations.h"
#include "lib/Frontend/Signature.h"
#include "lib/IR/Elements.h"
#include "lib/Transforms/ExpandViews.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace multiramp;

SmallVector<gpu::GPUFuncOp> multiramp::collectKernels(ModuleOp module) {
  SmallVector<gpu::GPUFuncOp> kernels;
  for (auto source : module.getOps<gpu::GPUModuleOp>())
    for (auto function : source.getOps<gpu::GPUFuncOp>())
      if (function.isKernel())
        kernels.push_back(function);
  return kernels;
}

static std::string toIdentifier(StringRef name) {
  std::string identifier = name.empty() || !llvm::isAlpha(name[0]) ? "k" : "";
  for (char c : name)
    identifier += llvm::isAlnum(c) ? c : '_';
  return identifier;
}

static bool isNeeded(Operation *symbol, gpu::GPUModuleOp module) {
  auto function = dyn_cast<gpu::GPUFuncOp>(symbol);
  return (function && function.isKernel()) ||
         (!isa<FunctionOpInterface>(symbol) &&
          !SymbolTable::symbolKnownUseEmpty(symbol, module));
}

gpu::GPUModuleOp multiramp::mergeKernels(ModuleOp module) {
  auto sources = llvm::to_vector(module.getOps<gpu::GPUModuleOp>());
  OpBuilder builder(module.getContext());
  auto merged = gpu::GPUModuleOp::create(builder, module.getLoc(), "kernels");
  llvm::StringSet<> taken;
  for (gpu::GPUModuleOp source : sources) {
    SymbolTable symbols(source);
    SmallVector<Operation *> needed;
    for (Operation &symbol : *source.getBody()) {
      if (!isNeeded(&symbol, source))
        continue;
      std::string name = toIdentifier(SymbolTable::getSymbolName(&symbol));
      while ((symbols.lookup(name) && symbols.lookup(name) != &symbol) ||
             !taken.insert(name).second)
        name += '_';
      if (!symbols.lookup(name))
        (void)symbols.rename(&symbol, name);
      needed.push_back(&symbol);
    }
    for (Operation *symbol : needed)
      symbol->moveBefore(merged.getBody(), merged.getBody()->end());
  }
  module.getBody()->clear();
  module.push_back(merged);
  return merged;
}

/// One buffer serves each execution of an allocation.
static LogicalResult placeAllocation(Operation *op, gpu::GPUFuncOp kernel) {
  Value buffer = op->getResult(0);
  auto type = cast<MemRefType>(buffer.getType());
  if (op->getNumOperands() != 0)
    return op->emitOpError("is inside a kernel, and so needs a static size");
  if (op->getBlock() != &kernel.front() && outlivesBlock(buffer))
    return op->emitOpError(
        "is inside a kernel, and so cannot outlive its block");
  if (gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type))
    return op->emitOpError("cannot give local memory; declare it with "
                           "'workgroup(...)' on the kernel");
  auto builder = OpBuilder::atBlockBegin(&kernel.front());
  buffer.replaceAllUsesWith(memref::AllocaOp::create(
      builder, op->getLoc(), type, builder.getI64IntegerAttr(kMaxAlignment)));
  op->erase();
  return success();
}

static constexpr StringLiteral invariantAttrName = "llvm.readonly";

/// A buffer that is written overlaps another only if neither is `noalias`.
static void markInvariantBuffers(gpu::GPUFuncOp kernel) {
  SmallVector<unsigned> unwritten;
  bool mayWriteOthers = false;
  for (unsigned index : llvm::seq(kernel.getNumArguments())) {
    Value parameter = kernel.getArgument(index);
    kernel.removeArgAttr(index, invariantAttrName);
    if (!isa<MemRefType>(parameter.getType()))
      continue;
    if (isWritten(findAccess(parameter)))
      mayWriteOthers |= !kernel.getArgAttr(index, "llvm.noalias");
    else
      unwritten.push_back(index);
  }
  for (unsigned index : unwritten)
    if (!mayWriteOthers || kernel.getArgAttr(index, "llvm.noalias"))
      kernel.setArgAttr(index, invariantAttrName,
                        UnitAttr::get(kernel.getContext()));
}

bool multiramp::isInvariantBuffer(gpu::GPUFuncOp kernel, unsigned index) {
  return kernel.getArgAttr(index, invariantAttrName) != nullptr;
}

LogicalResult multiramp::legalizeKernel(gpu::GPUFuncOp kernel,
                                        const Machine &machine) {
  if (failed(checkMatrixOps(kernel, machine)))
    return failure();
  WalkResult globals = kernel.walk([](memref::GetGlobalOp use) -> WalkResult {
    return use.emitOpError("is not supported in a kernel for a GPU; pass the "
                           "global as an argument");
  });
  if (globals.wasInterrupted())
    return failure();
  kernel.walk([](memref::DeallocOp dealloc) { dealloc.erase(); });
  SmallVector<Operation *> allocations;
  kernel.walk([&](Operation *op) {
    if (isAllocation(op))
      allocations.push_back(op);
  });
  for (Operation *allocation : allocations)
    if (failed(placeAllocation(allocation, kernel)))
      return failure();
  expandViews(kernel);
  expandAsyncCopies(kernel, /*keepsAligned=*/machine.hasAsyncCopies);
  markAlignedAccesses(kernel);
  markInvariantBuffers(kernel);
  narrowDivisions(kernel);
  return success();
}

GridKernel multiramp::finishKernel(gpu::GPUFuncOp kernel, bool followsChecks,
                                   CheckMessageTable &messages) {
  // A loop that can end early no longer shows its trip count.
  std::string workEstimate = estimateWork(kernel).encode();
  Access checkRecordAccess = lowerChecks(kernel, followsChecks, messages);
  GridKernel description = describeKernel(kernel, layOutLocalMemory(kernel));
  description.workEstimate = std::move(workEstimate);
  description.checkRecordAccess = checkRecordAccess;
  return description;
}
