// Gathers from a table that fits in a few registers.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_TABLES_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_TABLES_H

#include "passes/FlattenRamps/Emit/FlattenContext.h"

namespace multiramp::flatten {

/// The given lanes of `load`, by a load of the whole table and an `mr.lookup`.
/// Null unless only its last subscript varies, over a small static size.
mlir::Value emitTableLookup(FlattenContext &context, LoadOp load,
                            llvm::ArrayRef<LaneId> lanes);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_TABLES_H
