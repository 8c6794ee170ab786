// Scratch memory reads as zero until it is written. Most programs write all of
// it first, and then nothing is cleared.

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_SCRATCH_SCRATCH_H
#define MULTIRAMP_PASSES_INSERTCHECKS_SCRATCH_SCRATCH_H

#include "passes/InsertChecks/Prove/Integers.h"

namespace multiramp::checks {

/// The allocations and kernel arrays of which an element may be read before it
/// is written, in the order of those reads. This makes sizes plain arithmetic,
/// as `Layouts::shareSizes` does.
llvm::SmallVector<mlir::Value>
findUnwrittenScratch(mlir::FunctionOpInterface function,
                     llvm::ArrayRef<Counter> ids);

/// Fills each of `buffers` with zeros, where its life starts.
void clearScratch(llvm::ArrayRef<mlir::Value> buffers,
                  llvm::ArrayRef<Counter> ids);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_SCRATCH_SCRATCH_H
