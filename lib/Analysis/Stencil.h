#ifndef MULTIRAMP_LIB_ANALYSIS_STENCIL_H
#define MULTIRAMP_LIB_ANALYSIS_STENCIL_H

#include "lib/Analysis/Stage.h"

namespace multiramp {

/// A loop over steps, each of which is some sweeps over the rows of the same
/// arrays. The rows of one sweep are independent.
struct Stencil {
  /// The outermost loop of each counts rows.
  Stages sweeps;
  /// Iterations of two sweeps that are more rows apart than this share nothing
  /// that is written.
  int64_t radius = 0;
  /// Of each buffer that is written, the dimension along the rows.
  llvm::MapVector<mlir::Value, unsigned> dimensions;

  static std::optional<Stencil> match(mlir::scf::ForOp steps,
                                      IndexAnalysis &analysis);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_STENCIL_H
