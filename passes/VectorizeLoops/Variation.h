#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_VARIATION_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_VARIATION_H

#include "mlir/IR/Operation.h"

namespace multiramp::vectorize {

/// Some of the vector loops round a place. Each has a bit that none of the
/// others round that place has.
using DimSet = uint32_t;

/// The dimensions along which each value of a nest may differ from lane to
/// lane. A value carries only those. Scratch memory varies along every loop
/// that it is allocated in.
class Variation {
public:
  Variation() = default;
  /// Values that all vary alike, and along `dim` besides.
  struct Tie {
    llvm::SmallVector<mlir::Value> values;
    DimSet dim;
  };
  /// `dimOf` gives a loop's bit, or 0 for a serial loop and for any other op.
  Variation(mlir::Operation *scope,
            llvm::function_ref<DimSet(mlir::Operation *)> dimOf,
            llvm::ArrayRef<Tie> ties);

  DimSet of(mlir::Value value) const { return dims.lookup(value); }
  DimSet of(mlir::ValueRange values) const;

private:
  llvm::DenseMap<mlir::Value, DimSet> dims;
};

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_VARIATION_H
