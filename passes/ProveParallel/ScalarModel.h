#ifndef MULTIRAMP_PASSES_PROVEPARALLEL_SCALARMODEL_H
#define MULTIRAMP_PASSES_PROVEPARALLEL_SCALARMODEL_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

/// Puts before `loop` a copy whose vector accesses and `memref.copy` ops are
/// loops of scalar accesses, which the dependence analysis knows. It shows what
/// the loop may touch, and must not run: the caller erases it.
mlir::scf::ForOp createScalarModel(mlir::scf::ForOp loop);

} // namespace multiramp

#endif // MULTIRAMP_PASSES_PROVEPARALLEL_SCALARMODEL_H
