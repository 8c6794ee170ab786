#ifndef MULTIRAMP_PASSES_FINDRACES_SUSPECTS_H
#define MULTIRAMP_PASSES_FINDRACES_SUSPECTS_H

#include "lib/IR/Combiners.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp::races {

/// How an access uses its element.
struct UseKind {
  bool writes = false;
  /// The operator, if the access is the store that ends an accumulation.
  std::optional<CombiningKind> accumulates = {};
  bool hasLoadedSubscripts = false;

  /// Whether two such accesses of different iterations must not meet. The
  /// compiler keeps the order of those that have no loaded subscripts.
  bool conflictsWith(const UseKind &other) const {
    return (writes || other.writes) &&
           (hasLoadedSubscripts || other.hasLoadedSubscripts) &&
           (!accumulates || accumulates != other.accumulates);
  }

  bool operator==(const UseKind &) const = default;
};

/// A `memref.load` or a `memref.store` that may be part of a race.
struct Suspect {
  mlir::Operation *op;
  mlir::Value memref;
  mlir::ValueRange subscripts;
  UseKind kind;
};

llvm::SmallVector<Suspect, 0> findSuspects(mlir::scf::ParallelOp loop);

} // namespace multiramp::races

#endif // MULTIRAMP_PASSES_FINDRACES_SUSPECTS_H
