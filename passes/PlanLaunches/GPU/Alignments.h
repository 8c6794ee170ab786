#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_GPU_ALIGNMENTS_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_GPU_ALIGNMENTS_H

#include "lib/Machine/Machine.h"
#include "passes/PlanLaunches/Common/Launch.h"

#include "llvm/ADT/MapVector.h"

namespace multiramp::plan {

/// Buffers, and the bytes to which their rows are aligned.
using Alignments = llvm::MapVector<mlir::Value, int64_t>;

/// What would make each dense access of a work-item a single wide one.
/// `lanesOf` gives the iterations that a work-item takes of each loop at once.
Alignments
findWantedAlignments(mlir::scf::ForOp root, const Machine &machine,
                     llvm::function_ref<int64_t(mlir::scf::ForOp)> lanesOf);

/// Whether the body of `root` is too long for a second kernel, which unaligned
/// buffers would need. That doubles a compile time which is already high.
bool isLongBody(mlir::Operation *root);

/// The host's test of all of `alignments`.
mlir::Value testAlignments(mlir::ImplicitLocOpBuilder &b,
                           const Alignments &alignments);

/// How many points before the first one the grains of the densest dimension
/// should begin for a store to be aligned: 1 for `a[i + 1]`.
int64_t findSkew(const Launch &launch);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_GPU_ALIGNMENTS_H
