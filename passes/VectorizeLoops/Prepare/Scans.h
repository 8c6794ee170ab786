#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_SCANS_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_SCANS_H

#include "lib/Analysis/Scan.h"

namespace multiramp::vectorize {

/// Rewrites `scan` as `next = running kind contribution`, and returns that
/// combiner. It comes before every other op that reads `running`.
mlir::Operation *isolateScan(const Scan &scan, mlir::scf::ForOp loop,
                             mlir::BlockArgument running);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_SCANS_H
