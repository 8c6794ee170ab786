// A clamp such as max(x - 1, 0) acts only in the first or the last iterations
// of the loop over x. Between those borders it equals its moving operand.

#ifndef MULTIRAMP_LIB_ANALYSIS_BORDERS_H
#define MULTIRAMP_LIB_ANALYSIS_BORDERS_H

#include "lib/Analysis/IndexAnalysis.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

namespace multiramp {

struct Borders {
  /// The result of each clamp, with the value that it equals in the interior.
  llvm::MapVector<mlir::Value, mlir::Value> clamps;
  /// The interior is where the counter is at least all `firsts` and below all
  /// `ends`. They fit an `index`, and are known before the scope.
  llvm::SmallVector<Polynomial> firsts, ends;

  /// Of the clamps behind the subscripts in `loop`, which is `scope` or lies in
  /// it. A clamp may be all that keeps an access in bounds, so `analysis` must
  /// take arithmetic to wrap.
  static Borders of(IndexAnalysis &analysis, mlir::scf::ForOp loop,
                    mlir::Operation *scope);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_BORDERS_H
