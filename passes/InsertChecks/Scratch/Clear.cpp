#include "passes/InsertChecks/Scratch/Scratch.h"

#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

static Value zeroFor(ImplicitLocOpBuilder &b, Value buffer) {
  return arith::ConstantOp::create(b,
                                   b.getZeroAttr(getElementTypeOrSelf(buffer)));
}

static void clearAlone(ImplicitLocOpBuilder &b, Value buffer) {
  ValueList sizes = getValueOrCreateConstantIndexOp(
      b, b.getLoc(), memref::getMixedSizes(b, b.getLoc(), buffer));
  ValueList zeros(sizes.size(), Index(0).getValue(b));
  ValueList ones(sizes.size(), Index(1).getValue(b));
  Value zero = zeroFor(b, buffer);
  scf::buildLoopNest(b, b.getLoc(), zeros, sizes, ones,
                     [&](OpBuilder &inner, Location loc, ValueRange at) {
                       memref::StoreOp::create(inner, loc, zero, buffer, at);
                     });
}

/// The work-items of a group share the elements out.
static void clearTogether(ImplicitLocOpBuilder &b, Value buffer,
                          ArrayRef<Counter> ids) {
  auto type = cast<MemRefType>(buffer.getType());
  Index item = 0, items = 1;
  for (const Counter &id : ids.take_front(3)) {
    item = item + Index(b, id.variable) * items;
    items = items * Index(b, id.upper);
  }
  SmallVector<Index> radices(llvm::reverse(type.getShape()));
  Value zero = zeroFor(b, buffer);
  emitFor(b, item, type.getNumElements(), items, {},
          [&](const Index &element, ValueRange) {
            ValueList at;
            if (!radices.empty())
              for (const Index &digit : toDigits(element, radices))
                at.insert(at.begin(), digit.getValue(b));
            memref::StoreOp::create(b, zero, buffer, at);
            return ValueList();
          });
}

void checks::clearScratch(ArrayRef<Value> buffers, ArrayRef<Counter> ids) {
  Operation *barrier = nullptr;
  for (Value buffer : buffers) {
    ImplicitLocOpBuilder b(buffer.getLoc(), buffer.getContext());
    if (buffer.getDefiningOp()) {
      b.setInsertionPointAfterValue(buffer);
      clearAlone(b, buffer);
      continue;
    }
    // A back end refuses a kernel's array whose size is not constant.
    if (!cast<MemRefType>(buffer.getType()).hasStaticShape())
      continue;
    auto kernel = cast<gpu::GPUFuncOp>(buffer.getParentBlock()->getParentOp());
    // The work-item's id along z is the last that the kernel asks for.
    b.setInsertionPointAfterValue(ids[2].variable);
    if (!llvm::is_contained(kernel.getWorkgroupAttributions(), buffer)) {
      clearAlone(b, buffer);
      continue;
    }
    clearTogether(b, buffer, ids);
    if (!barrier)
      barrier = gpu::BarrierOp::create(b);
  }
}
