#include "lib/Analysis/Reach.h"

#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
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
static Reach ofBlock(Op op, Value mask) {
  return {op.getBase(), op.getIndices(), op.getVectorType().getShape(),
          unlessFull(mask), Reach::Spread::Block};
}

std::optional<Reach> Reach::of(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Reach>>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp, CompareAndSwapOp>([](auto scalar) {
        return Reach{scalar.getMemref(), scalar.getIndices()};
      })
      .Case([](AccessOpInterface ramps) {
        return Reach{ramps.getMemref(), ramps.getSubscripts(),
                     ramps.getVectorType().getShape(),
                     unlessFull(ramps.getMask())};
      })
      .Case<vector::LoadOp, vector::StoreOp>(
          [](auto block) { return ofBlock(block, nullptr); })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>(
          [](auto block) { return ofBlock(block, block.getMask()); })
      .Case<vector::GatherOp, vector::ScatterOp>(
          [](auto indexed) -> std::optional<Reach> {
            auto memref = dyn_cast<TypedValue<MemRefType>>(indexed.getBase());
            if (!memref)
              return std::nullopt;
            return Reach{memref,
                         indexed.getOffsets(),
                         indexed.getVectorType().getShape(),
                         unlessFull(indexed.getMask()),
                         Spread::Distances,
                         indexed.getIndices()};
          })
      .Default(std::nullopt);
}

Extent Extent::build(ImplicitLocOpBuilder &b, Value memref) {
  using namespace arith;
  auto layout = memref::ExtractStridedMetadataOp::create(b, memref);
  Value zero = ConstantIndexOp::create(b, 0);
  Value one = ConstantIndexOp::create(b, 1);
  Value first = zero, last = zero;
  for (auto [size, stride] :
       llvm::zip_equal(layout.getSizes(), layout.getStrides())) {
    Value end = MulIOp::create(b, SubIOp::create(b, size, one), stride);
    first = AddIOp::create(b, first, MinSIOp::create(b, end, zero));
    last = AddIOp::create(b, last, MaxSIOp::create(b, end, zero));
  }
  Value count = AddIOp::create(b, SubIOp::create(b, last, first), one);
  for (Value size : layout.getSizes())
    count = SelectOp::create(
        b, CmpIOp::create(b, CmpIPredicate::sgt, size, zero), count, zero);
  return {first, count};
}
