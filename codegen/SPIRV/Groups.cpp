// Ids, barriers and shuffles. Queries are computed in 32 bits, as Vulkan's are.

#include "codegen/SPIRV/KernelLowering.h"

#include "codegen/GPU/Backend.h"
#include "multiramp/IR/LaunchOps.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using mlir::spirv::BuiltIn;

namespace multiramp::tospirv {

static Value groupSize(KernelLowering &kernel, unsigned axis) {
  if (std::optional<ArrayRef<int32_t>> known =
          kernel.source.getKnownBlockSize())
    return kernel.b.int32((*known)[axis]);
  return spirv::ReferenceOfOp::create(
      kernel.b, kernel.b.getI32Type(),
      kernel.module.groupSize(axis).getSymName());
}

/// The work-items in a slice of the group that has the axes `[first, last)`.
static Value itemsAlong(KernelLowering &kernel, unsigned first, unsigned last) {
  Value items = kernel.b.int32(1);
  for (unsigned axis : llvm::seq(first, last))
    items = kernel.b.mul(items, groupSize(kernel, axis));
  return items;
}

static Value localId(KernelLowering &kernel, unsigned axis) {
  SpirvBuilder &b = kernel.b;
  Value flat = kernel.builtIn(BuiltIn::LocalInvocationIndex);
  Value id = b.apply<spirv::UDivOp>(flat, itemsAlong(kernel, 0, axis));
  if (matchPattern(itemsAlong(kernel, axis + 1, 3), m_One()))
    return id;
  return b.apply<spirv::UModOp>(id, groupSize(kernel, axis));
}

static Value globalId(KernelLowering &kernel, unsigned axis) {
  SpirvBuilder &b = kernel.b;
  Value group =
      b.resize(kernel.builtIn(BuiltIn::WorkgroupId, axis), b.getI64Type());
  Value first = b.mul(group, b.resize(groupSize(kernel, axis), b.getI64Type()));
  return b.add(first, b.resize(localId(kernel, axis), b.getI64Type()));
}

static void requireSubgroups(KernelLowering &kernel) {
  kernel.module.require(Feature::Subgroups);
  kernel.module.require(spirv::Capability::GroupNonUniform);
}

static Value subgroupQuery(KernelLowering &kernel, BuiltIn which) {
  requireSubgroups(kernel);
  return kernel.builtIn(which);
}

// lavapipe's NumSubgroups leaves out a partial one.
static Value subgroupCount(KernelLowering &kernel) {
  SpirvBuilder &b = kernel.b;
  Value width = subgroupQuery(kernel, BuiltIn::SubgroupSize);
  Value items = itemsAlong(kernel, 0, 3);
  Value lastItem = b.sub(items, b.int32(1));
  Value lastSubgroup = b.apply<spirv::UDivOp>(lastItem, width);
  return b.add(lastSubgroup, b.int32(1));
}

static Value subgroupItems(KernelLowering &kernel) {
  SpirvBuilder &b = kernel.b;
  Value width = subgroupQuery(kernel, BuiltIn::SubgroupSize);
  Value before = b.mul(subgroupQuery(kernel, BuiltIn::SubgroupId), width);
  return b.apply<spirv::GLUMinOp>(width,
                                  b.sub(itemsAlong(kernel, 0, 3), before));
}

/// Null if `op` is no query.
static Value lowerQuery(KernelLowering &kernel, Operation *op) {
  auto axis = [](auto op) { return static_cast<unsigned>(op.getDimension()); };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](gpu::ThreadIdOp op) { return localId(kernel, axis(op)); })
      .Case([&](gpu::BlockDimOp op) { return groupSize(kernel, axis(op)); })
      .Case([&](gpu::GlobalIdOp op) { return globalId(kernel, axis(op)); })
      .Case([&](gpu::BlockIdOp op) {
        return kernel.builtIn(BuiltIn::WorkgroupId, axis(op));
      })
      .Case([&](gpu::GridDimOp op) {
        return kernel.builtIn(BuiltIn::NumWorkgroups, axis(op));
      })
      .Case([&](gpu::LaneIdOp) {
        return subgroupQuery(kernel, BuiltIn::SubgroupLocalInvocationId);
      })
      .Case([&](gpu::SubgroupIdOp) {
        return subgroupQuery(kernel, BuiltIn::SubgroupId);
      })
      .Case([&](gpu::SubgroupSizeOp) {
        return subgroupQuery(kernel, BuiltIn::SubgroupSize);
      })
      .Case([&](gpu::NumSubgroupsOp) { return subgroupCount(kernel); })
      .Case([&](SubgroupItemsOp) { return subgroupItems(kernel); })
      .Default(Value());
}

static Value sourceLane(KernelLowering &kernel, gpu::ShuffleOp op) {
  Value lane = subgroupQuery(kernel, BuiltIn::SubgroupLocalInvocationId);
  Value offset = kernel.scalar(op.getOffset());
  switch (op.getMode()) {
  case gpu::ShuffleMode::XOR:
    return kernel.b.apply<spirv::BitwiseXorOp>(lane, offset);
  case gpu::ShuffleMode::DOWN:
    return kernel.b.add(lane, offset);
  case gpu::ShuffleMode::UP:
    return kernel.b.sub(lane, offset);
  case gpu::ShuffleMode::IDX:
    return offset;
  }
  llvm_unreachable("unknown shuffle mode");
}

/// Moves 32-bit words, for which a device needs no further feature.
static Value shuffle(SpirvBuilder &b, Value x, Value lane) {
  auto moveWord = [&](Value bits) {
    Value word = spirv::GroupNonUniformShuffleOp::create(
        b, spirv::Scope::Subgroup, b.resize(bits, b.getI32Type()), lane);
    return b.resize(word, bits.getType());
  };
  Value bits = b.bitsOf(x);
  Value moved = moveWord(bits);
  if (widthOf(x) == 64)
    moved = b.bitOr(moved, b.shiftLeft(moveWord(b.shiftRight(bits, 32)), 32));
  return b.bitcast(moved, x.getType());
}

static void lowerShuffle(KernelLowering &kernel, gpu::ShuffleOp op) {
  SpirvBuilder &b = kernel.b;
  unsigned bytes = elementByteSize(getElementTypeOrSelf(op.getValue()));
  kernel.module.require(shuffleFeature(bytes));
  kernel.module.require(spirv::Capability::GroupNonUniformShuffle);

  Value lane = sourceLane(kernel, op);
  kernel.define(op.getValid(), ScalarList{b.test<spirv::ULessThanOp>(
                                   lane, kernel.scalar(op.getWidth()))});
  // Some drivers index memory with the lane, so it must exist.
  Value subgroupSize = subgroupQuery(kernel, BuiltIn::SubgroupSize);
  lane = b.apply<spirv::BitwiseAndOp>(lane, b.sub(subgroupSize, b.int32(1)));
  ScalarList values = kernel.lanes(op.getValue());
  for (Value &value : values)
    value = shuffle(b, value, lane);
  kernel.define(op.getShuffleResult(), values);
}

static void emitBarrier(SpirvBuilder &b, spirv::Scope scope) {
  using spirv::MemorySemantics;
  spirv::ControlBarrierOp::create(b, scope, scope,
                                  MemorySemantics::AcquireRelease |
                                      MemorySemantics::WorkgroupMemory |
                                      MemorySemantics::UniformMemory);
}

bool lowerGroupOp(KernelLowering &kernel, Operation *op) {
  if (Value answer = lowerQuery(kernel, op)) {
    kernel.define(op->getResult(0),
                  ScalarList{kernel.b.resize(answer, kernel.b.getI64Type())});
  } else if (auto shuffleOp = dyn_cast<gpu::ShuffleOp>(op)) {
    lowerShuffle(kernel, shuffleOp);
  } else if (isa<gpu::BarrierOp>(op)) {
    emitBarrier(kernel.b, spirv::Scope::Workgroup);
  } else if (isa<SubgroupBarrierOp>(op)) {
    requireSubgroups(kernel);
    emitBarrier(kernel.b, spirv::Scope::Subgroup);
  } else {
    return false;
  }
  return true;
}

} // namespace multiramp::tospirv
