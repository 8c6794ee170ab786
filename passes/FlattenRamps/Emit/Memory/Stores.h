// `mr.store` and `mr.accumulate`, as writes of consecutive elements.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_STORES_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_STORES_H

#include "multiramp/IR/Ops.h"

namespace multiramp::flatten {

class FlattenContext;

/// Emits the whole of the store's group if it is the last member.
void emitStore(FlattenContext &context, StoreOp store);

void emitAccumulate(FlattenContext &context, AccumulateOp op);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_STORES_H
