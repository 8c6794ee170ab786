#include "passes/FlattenRamps/Analyze/TouchedMemory.h"

#include "lib/Analysis/Buffers.h"

using namespace mlir;

namespace multiramp::flatten {

static Value beforeByteView(Value memref) {
  auto view = memref.getDefiningOp<UnrealizedConversionCastOp>();
  bool isView = view && view->getNumOperands() == 1 &&
                isa<MemRefType>(view->getOperand(0).getType());
  return isView ? view->getOperand(0) : memref;
}

bool TouchedMemory::mayOverlap(const TouchedMemory &other) const {
  if (!memref || !other.memref)
    return true;
  if (memref != other.memref)
    return multiramp::mayOverlap(beforeByteView(memref),
                                 beforeByteView(other.memref));
  if (!start || !other.start)
    return true;
  if (start->row != other.start->row)
    return family == 0 || family != other.family;
  return start->offset < other.start->offset + other.count &&
         other.start->offset < start->offset + count;
}

SmallVector<TouchedMemory> memoryTouchedBy(Operation *op, bool orRead) {
  auto effects = getEffectsRecursively(op);
  if (!effects)
    return {TouchedMemory()};
  llvm::SmallSetVector<Value, 4> memrefs;
  for (const MemoryEffects::EffectInstance &effect : *effects) {
    if (!isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()) &&
        !(orRead && isa<MemoryEffects::Read>(effect.getEffect())))
      continue;
    Value value = effect.getValue();
    memrefs.insert(value && isa<BaseMemRefType>(value.getType()) ? value
                                                                 : Value());
  }
  return llvm::map_to_vector(
      memrefs, [](Value memref) { return TouchedMemory{memref}; });
}

} // namespace multiramp::flatten
