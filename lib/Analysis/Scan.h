#ifndef MULTIRAMP_LIB_ANALYSIS_SCAN_H
#define MULTIRAMP_LIB_ANALYSIS_SCAN_H

#include "lib/Analysis/Reduction.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

/// A reduction whose partial results are read, as in a running sum or in the
/// counter of a compaction. What an iteration contributes does not depend on
/// them, so all lanes can compute their contributions first.
struct Scan {
  /// Its combiners are those on the way to the next value.
  Reduction reduction;
  /// The first op of the body that reads the running value, or contains one.
  mlir::Operation *firstReader;
  /// The ops from `firstReader` on that the next value needs, with the checks
  /// that guard them, in the order of the text. Copies of them can run before
  /// `firstReader`.
  llvm::SmallVector<mlir::Operation *> lateOps = {};
  /// The results of the branches among them that are needed.
  llvm::DenseSet<mlir::Value> lateChoices = {};
  /// Each pair is a buffer that those copies read, and one that is written
  /// before the original reads it. They must not overlap.
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>, 1> apart = {};

  static std::optional<Scan> match(mlir::scf::ForOp loop,
                                   mlir::BlockArgument running);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_SCAN_H
