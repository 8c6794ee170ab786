#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_SERIALLOOPS_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_SERIALLOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp::plan {

/// Replaces `loop` by a nest of `scf.for`, and gives the outermost.
mlir::scf::ForOp convertToSerialLoops(mlir::scf::ParallelOp loop);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_SERIALLOOPS_H
