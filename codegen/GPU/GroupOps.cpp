// Queries, barriers, shuffles and dot products, on a target's few instructions.
// A sub-group is `warpSize` consecutive work-items, counted with x fastest.

#include "codegen/GPU/LLVMBackend.h"
#include "lib/IR/Elements.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using gpu::Dimension;

namespace {

class GroupLowering {
public:
  GroupLowering(gpu::GPUFuncOp kernel, const LLVMGPUBackend &backend,
                GridKernel &description)
      : b(kernel.getLoc(), kernel.getContext()), backend(backend),
        description(description) {}

  void lower(Operation *op) {
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
    noteAtomics(op);
    if (isa<ContractOp, LoadFragmentsOp>(op))
      requireSubgroups();
    if (Value answer = lowerQuery(op))
      op->replaceAllUsesWith(ValueRange(toIndex(answer)));
    else if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op))
      op->replaceAllUsesWith(lowerShuffle(shuffle));
    else if (auto dot = dyn_cast<DotOp>(op))
      dot.replaceAllUsesWith(lowerDot(dot));
    else if (isa<gpu::BarrierOp>(op))
      backend.groupBarrier(b);
    else if (isa<SubgroupBarrierOp>(op))
      lowerSubgroupBarrier();
    else
      return;
    op->erase();
  }

private:
  using GridQuery = LLVMGPUBackend::GridQuery;

  Value int32(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 32);
  }
  template <typename Op>
  Value apply(Value x, Value y) {
    return b.createOrFold<Op>(x, y);
  }
  Value mulAdd(Value x, Value y, Value z) {
    return apply<arith::AddIOp>(apply<arith::MulIOp>(x, y), z);
  }
  Value isBelow(Value x, Value bound) {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::ult, x, bound);
  }
  Value toIndex(Value x) {
    return x.getType().isIndex()
               ? x
               : arith::IndexCastUIOp::create(b, b.getIndexType(), x);
  }

  Value query(GridQuery what, Dimension axis) {
    if (description.groupSize) {
      int64_t size = (*description.groupSize)[static_cast<size_t>(axis)];
      if (what == GridQuery::GroupSize)
        return int32(size);
      if (what == GridQuery::LocalId && size == 1)
        return int32(0);
    }
    return backend.query(b, what, axis);
  }

  Value flatId() {
    Value id = query(GridQuery::LocalId, Dimension::z);
    for (Dimension axis : {Dimension::y, Dimension::x}) {
      Value size = query(GridQuery::GroupSize, axis);
      id = mulAdd(id, size, query(GridQuery::LocalId, axis));
    }
    return id;
  }

  Value groupItems() {
    Value items = int32(1);
    for (Dimension axis : {Dimension::x, Dimension::y, Dimension::z})
      items = apply<arith::MulIOp>(items, query(GridQuery::GroupSize, axis));
    return items;
  }

  Value globalId(Dimension axis) {
    Value group = toIndex(query(GridQuery::GroupId, axis));
    Value size = toIndex(query(GridQuery::GroupSize, axis));
    return mulAdd(group, size, toIndex(query(GridQuery::LocalId, axis)));
  }

  void requireSubgroups() {
    description.features.add(Feature::Subgroups);
    description.subgroupWidth = backend.target.machine.subgroupSize;
  }
  Value warpSize() {
    requireSubgroups();
    return int32(backend.target.machine.subgroupSize);
  }
  template <typename Op>
  Value byWarp(Value x) {
    return apply<Op>(x, warpSize());
  }

  Value subgroupItems() {
    Value before = byWarp<arith::MulIOp>(byWarp<arith::DivUIOp>(flatId()));
    return byWarp<arith::MinUIOp>(apply<arith::SubIOp>(groupItems(), before));
  }

  /// Null if `op` is no query.
  Value lowerQuery(Operation *op) {
    return TypeSwitch<Operation *, Value>(op)
        .Case([&](gpu::ThreadIdOp id) {
          return query(GridQuery::LocalId, id.getDimension());
        })
        .Case([&](gpu::BlockIdOp id) {
          return query(GridQuery::GroupId, id.getDimension());
        })
        .Case([&](gpu::BlockDimOp size) {
          return query(GridQuery::GroupSize, size.getDimension());
        })
        .Case([&](gpu::GridDimOp count) {
          return query(GridQuery::GroupCount, count.getDimension());
        })
        .Case([&](gpu::GlobalIdOp id) { return globalId(id.getDimension()); })
        .Case([&](gpu::LaneIdOp) { return byWarp<arith::RemUIOp>(flatId()); })
        .Case(
            [&](gpu::SubgroupIdOp) { return byWarp<arith::DivUIOp>(flatId()); })
        .Case([&](gpu::NumSubgroupsOp) {
          return byWarp<arith::CeilDivUIOp>(groupItems());
        })
        .Case([&](gpu::SubgroupSizeOp) { return warpSize(); })
        .Case([&](SubgroupItemsOp) { return subgroupItems(); })
        .Default(Value());
  }

  void lowerSubgroupBarrier() {
    requireSubgroups();
    backend.subgroupBarrier(b);
  }

  Value sourceLane(gpu::ShuffleOp op, Value lane) {
    switch (op.getMode()) {
    case gpu::ShuffleMode::XOR:
      return apply<arith::XOrIOp>(lane, op.getOffset());
    case gpu::ShuffleMode::DOWN:
      return apply<arith::AddIOp>(lane, op.getOffset());
    case gpu::ShuffleMode::UP:
      return apply<arith::SubIOp>(lane, op.getOffset());
    case gpu::ShuffleMode::IDX:
      return op.getOffset();
    }
    llvm_unreachable("unknown shuffle mode");
  }

  /// The first `width` lanes take part together, and any other lane alone.
  Value membersOf(Value lane, Value width) {
    Value wordBits = int32(32);
    Value unused =
        apply<arith::SubIOp>(wordBits, apply<arith::MinUIOp>(width, wordBits));
    Value together = apply<arith::ShRUIOp>(int32(-1), unused);
    Value position = apply<arith::AndIOp>(lane, int32(31));
    Value alone = apply<arith::ShLIOp>(int32(1), position);
    return arith::SelectOp::create(b, isBelow(lane, width), together, alone);
  }

  Value resize(Value x, unsigned width) {
    Type type = b.getIntegerType(width);
    if (x.getType() == type)
      return x;
    if (x.getType().getIntOrFloatBitWidth() < width)
      return arith::ExtUIOp::create(b, type, x);
    return arith::TruncIOp::create(b, type, x);
  }

  Value shuffleScalar(Value x, Value source, Value members) {
    unsigned width = x.getType().getIntOrFloatBitWidth();
    Value bits = b.createOrFold<arith::BitcastOp>(b.getIntegerType(width), x);
    auto move = [&](Value part) {
      return resize(backend.shuffle(b, resize(part, 32), source, members),
                    width);
    };
    Value moved = move(bits);
    if (width == 64) {
      Value half = arith::ConstantIntOp::create(b, 32, 64);
      Value high = move(apply<arith::ShRUIOp>(bits, half));
      moved = apply<arith::OrIOp>(moved, apply<arith::ShLIOp>(high, half));
    }
    return b.createOrFold<arith::BitcastOp>(x.getType(), moved);
  }

  SmallVector<Value> lanesOf(Value vector) {
    return llvm::map_to_vector(
        llvm::seq(cast<VectorType>(vector.getType()).getNumElements()),
        [&](int64_t lane) -> Value {
          return vector::ExtractOp::create(b, vector, lane);
        });
  }

  SmallVector<Value, 2> lowerShuffle(gpu::ShuffleOp op) {
    Value value = op.getValue();
    description.features.add(shuffleFeature(elementByteSize(value.getType())));
    Value lane = byWarp<arith::RemUIOp>(flatId());
    Value width = byWarp<arith::MinUIOp>(op.getWidth());
    Value source = sourceLane(op, lane);
    Value isValid = isBelow(source, width);
    Value exchanges = apply<arith::AndIOp>(isValid, isBelow(lane, width));
    source = arith::SelectOp::create(b, exchanges, source, lane);
    Value members = membersOf(lane, width);
    if (!isa<VectorType>(value.getType()))
      return {shuffleScalar(value, source, members), isValid};
    SmallVector<Value> lanes = lanesOf(value);
    for (Value &element : lanes)
      element = shuffleScalar(element, source, members);
    return {vector::FromElementsOp::create(b, value.getType(), lanes), isValid};
  }

  Value lowerDot(DotOp op) {
    auto wordsOf = [&](Value bytes) {
      return lanesOf(vector::BitCastOp::create(b, op.getType(), bytes));
    };
    SmallVector<Value> lhs = wordsOf(op.getLhs()), rhs = wordsOf(op.getRhs());
    SmallVector<Value> sums = lanesOf(op.getAcc());
    for (auto [lane, sum] : llvm::enumerate(sums)) {
      PackedBytes first = {lhs[lane], op.getLhsUnsigned()};
      PackedBytes second = {rhs[lane], op.getRhsUnsigned()};
      if (second.isUnsigned)
        std::swap(first, second);
      sum = backend.dot(b, first, second, sum);
    }
    return vector::FromElementsOp::create(b, op.getType(), sums);
  }

  void noteAtomics(Operation *op) {
    if (!isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp, CompareAndSwapOp>(
            op))
      return;
    bool isWide = elementByteSize(op->getResult(0).getType()) == 8;
    description.features.add(isWide ? Feature::Atomics64 : Feature::Atomics32);
  }

  ImplicitLocOpBuilder b;
  const LLVMGPUBackend &backend;
  GridKernel &description;
};

} // namespace

void multiramp::lowerGroupOps(gpu::GPUFuncOp kernel,
                              const LLVMGPUBackend &backend,
                              GridKernel &description) {
  GroupLowering lowering(kernel, backend, description);
  kernel.walk([&](Operation *op) { lowering.lower(op); });
}
