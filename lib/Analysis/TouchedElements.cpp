#include "lib/Analysis/TouchedElements.h"

#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;

static Value unlessFull(Value mask) {
  return mask && !matchPattern(mask, m_One()) ? mask : nullptr;
}

template <typename Op>
static TouchedElements ofBlock(Op op, Value mask) {
  return {op.getBase(), op.getIndices(), op.getVectorType().getShape(),
          unlessFull(mask), TouchedElements::Spread::Block};
}

std::optional<TouchedElements> TouchedElements::of(Operation *op) {
  return TypeSwitch<Operation *, std::optional<TouchedElements>>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp, CompareAndSwapOp>([](auto scalar) {
        return TouchedElements{scalar.getMemref(), scalar.getIndices()};
      })
      .Case([](AccessOpInterface ramps) {
        return TouchedElements{ramps.getMemref(), ramps.getSubscripts(),
                               ramps.getVectorType().getShape(),
                               unlessFull(ramps.getMask())};
      })
      .Case<vector::LoadOp, vector::StoreOp>(
          [](auto block) { return ofBlock(block, nullptr); })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>(
          [](auto block) { return ofBlock(block, block.getMask()); })
      .Case<vector::GatherOp, vector::ScatterOp>(
          [](auto indexed) -> std::optional<TouchedElements> {
            auto memref = dyn_cast<TypedValue<MemRefType>>(indexed.getBase());
            if (!memref)
              return std::nullopt;
            return TouchedElements{memref,
                                   indexed.getOffsets(),
                                   indexed.getVectorType().getShape(),
                                   unlessFull(indexed.getMask()),
                                   Spread::Distances,
                                   indexed.getIndices()};
          })
      .Default(std::nullopt);
}
