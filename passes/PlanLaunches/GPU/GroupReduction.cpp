#include "passes/PlanLaunches/GPU/GroupReduction.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

Value plan::shuffleXor(ImplicitLocOpBuilder &b, Value value, int64_t mask,
                       int64_t width) {
  if (!value.getType().isIndex())
    return gpu::ShuffleOp::create(b, value, mask, width, gpu::ShuffleMode::XOR)
        .getShuffleResult();
  Value bits = arith::IndexCastOp::create(b, b.getI64Type(), value);
  return arith::IndexCastOp::create(b, value.getType(),
                                    shuffleXor(b, bits, mask, width));
}

/// Leaves each warp's total in its first lane.
static ValueList reduceWarp(ImplicitLocOpBuilder &b, const Combiner &combiner,
                            ValueList values, const Index &item,
                            const Index &count, int64_t width) {
  for (int64_t distance = width / 2; distance > 0; distance /= 2) {
    ValueList others = llvm::map_to_vector(
        values, [&](Value v) { return shuffleXor(b, v, distance, width); });
    if (combiner.hasIdentity()) {
      values = combiner.combine(b, values, others);
      continue;
    }
    Value isLower = compare(b, CmpIPredicate::ult, item % width, distance);
    Value isValid = compare(b, CmpIPredicate::ult, item + distance, count);
    values = combiner.combineIf(b, arith::AndIOp::create(b, isLower, isValid),
                                values, [&] { return others; });
  }
  return values;
}

static ValueList allocateSlots(gpu::GPUFuncOp kernel, TypeRange types,
                               int64_t count) {
  auto local = gpu::AddressSpaceAttr::get(kernel.getContext(),
                                          gpu::AddressSpace::Workgroup);
  ValueList slots;
  for (Type type : types)
    slots.push_back(kernel.addWorkgroupAttribution(
        MemRefType::get({count}, type, MemRefLayoutAttrInterface(), local),
        kernel.getLoc()));
  return slots;
}

/// The slot `first`, and each `step`-th one after it that is below `end`.
static ValueList combineSlots(ImplicitLocOpBuilder &b, const Combiner &combiner,
                              ValueRange slots, const Index &first,
                              const Index &end, int64_t step) {
  auto addSlot = [&](const Index &slot, ValueRange total) {
    return combiner.combine(b, total, loadEach(b, slots, slot.getValue(b)));
  };
  ValueList start = loadEach(b, slots, first.getValue(b));
  return emitFor(b, first + step, end, step, start, addSlot).getResults();
}

void plan::emitGroupReduction(ImplicitLocOpBuilder &b, gpu::GPUFuncOp kernel,
                              const Machine &machine, const Combiner &combiner,
                              ValueRange values, const Index &count,
                              function_ref<void(ValueRange)> finish) {
  Index item(b, gpu::ThreadIdOp::create(b, gpu::Dimension::x));
  ValueList slots;
  Index filled;
  if (machine.hasShuffles) {
    int64_t width = machine.subgroupSize;
    slots =
        allocateSlots(kernel, combiner.getTypes(), machine.groupSize / width);
    ValueList total = reduceWarp(b, combiner, values, item, count, width);
    emitIf(b, compare(b, CmpIPredicate::eq, item % width, 0),
           [&] { storeEach(b, total, slots, (item / width).getValue(b)); });
    filled = ceilDiv(count, width);
  } else {
    // Two short serial stages take two barriers, where a tree takes seven.
    int64_t collectors = std::min<int64_t>(machine.groupSize, 16);
    slots = allocateSlots(kernel, combiner.getTypes(), machine.groupSize);
    storeEach(b, values, slots, item.getValue(b));
    gpu::BarrierOp::create(b);
    emitIf(b, compare(b, CmpIPredicate::ult, item, collectors), [&] {
      ValueList total =
          combineSlots(b, combiner, slots, item, count, collectors);
      storeEach(b, total, slots, item.getValue(b));
    });
    filled = min(count, collectors);
  }
  gpu::BarrierOp::create(b);
  emitIf(b, compare(b, CmpIPredicate::eq, item, 0),
         [&] { finish(combineSlots(b, combiner, slots, 0, filled, 1)); });
}
