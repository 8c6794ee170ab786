// Pieces of `mr.load`.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_LOADS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_LOADS_H

#include "multiramp/IR/Ops.h"
#include "passes/FlattenRamps/Lanes.h"

namespace multiramp::flatten {

class FlattenContext;

/// Reads memory that covers `lanes`, at most a register of them, and returns
/// where each one is. The addresses decide how: by one dense load, by scalar
/// loads, by dense loads of fixed cells that other requests share, or by a
/// gather.
LaneRefs locateLoaded(FlattenContext &context, LoadOp load,
                      llvm::ArrayRef<LaneId> lanes);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_LOADS_H
