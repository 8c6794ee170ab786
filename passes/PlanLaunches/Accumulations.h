// Updates of memory that may be done in any order, so that the loop round them
// can be a grid although its iterations meet.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_ACCUMULATIONS_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_ACCUMULATIONS_H

#include "lib/IR/Combiners.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp::plan {

/// `buffer[at] = buffer[at] kind value`
struct Accumulation {
  mlir::memref::LoadOp load;
  mlir::Operation *combiner;
  mlir::memref::StoreOp store;
  CombiningKind kind;
  /// Every iteration updates the same element, so a reduction can do it once.
  /// Otherwise it has to be atomic, which is exact only for integers.
  bool isReduction = false;
};

/// Those under the perfect nest from `outermost` to `innermost`.
llvm::SmallVector<Accumulation> findAccumulations(mlir::scf::ForOp outermost,
                                                  mlir::scf::ForOp innermost);

void makeAtomic(Accumulation accumulation);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_ACCUMULATIONS_H
