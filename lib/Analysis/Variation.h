#ifndef MULTIRAMP_LIB_ANALYSIS_VARIATION_H
#define MULTIRAMP_LIB_ANALYSIS_VARIATION_H

#include "lib/Analysis/Recurrence.h"

namespace multiramp {

/// A set of the vector loops around some op. Each has a bit that none of the
/// others around that op has.
using DimSet = uint32_t;

/// The dimensions along which each value of a nest may differ from lane to
/// lane. Its vector has only those. Scratch memory varies along every loop that
/// it is allocated in.
class Variation {
public:
  /// Values that all vary alike, and along `dim` besides.
  struct Tie {
    llvm::SmallVector<mlir::Value> values;
    DimSet dim;
  };
  /// Adds the carried values that each lane of `loop` has its own copy of.
  static void tieCarriedValues(llvm::SmallVectorImpl<Tie> &ties,
                               mlir::scf::ForOp loop,
                               const Recurrences &recurrences, DimSet dim);

  Variation() = default;
  /// `dimOf` gives a loop's bit, or 0 for a serial loop and for any other op.
  Variation(mlir::Operation *scope,
            llvm::function_ref<DimSet(mlir::Operation *)> dimOf,
            llvm::ArrayRef<Tie> ties);

  DimSet of(mlir::Value value) const { return dims.lookup(value); }
  DimSet of(mlir::ValueRange values) const;
  DimSet ofSubscripts(mlir::Operation *access) const;

  /// The dimensions along which `op` would vary, though it has no vector form.
  DimSet unsupportedDims(mlir::Operation *op) const;

private:
  llvm::DenseMap<mlir::Value, DimSet> dims;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_VARIATION_H
