#ifndef MULTIRAMP_LIB_ANALYSIS_PRODUCER_H
#define MULTIRAMP_LIB_ANALYSIS_PRODUCER_H

#include "lib/Analysis/Stage.h"

namespace multiramp {

/// A stage that does nothing but store each element of a temporary once, and
/// whose body would give the same value at each load of that element.
struct Producer {
  /// The loops around the store.
  Band loops;
  mlir::memref::StoreOp store;
  llvm::SmallVector<mlir::memref::LoadOp> loads;
  /// The op of the stage's block that holds the last load.
  mlir::Operation *lastConsumer;

  static std::optional<Producer> match(const Stage &stage,
                                       IndexAnalysis &analysis);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_PRODUCER_H
